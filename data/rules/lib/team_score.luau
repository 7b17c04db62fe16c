--!strict
-- What Vortex and Carnage share: teams play for a score, and the fallen come back.

type Terms = {
    score_limit: number,
    respawn_seconds: number,
    -- How far from the others a player comes back. Without it, they come back at their start.
    respawn_distance: number?,
}

local LATE_SECONDS = 0.1

local team_score = {}

local function sides_with(counts: (Fighter) -> boolean): { number }
    local sides = {}
    for _, player in match:players() do
        if counts(player) and not table.find(sides, player.side) then
            table.insert(sides, player.side)
        end
    end
    return sides
end

-- Nil where two have as much. A side that has dropped out cannot win, and none wins alone with no points.
local function leader(): number?
    local present = sides_with(function(player: Fighter): boolean
        return player.is_in_play and player.is_present
    end)
    local seated = sides_with(function(): boolean
        return true
    end)
    local leading: number? = nil
    local best = if #seated > 1 then -math.huge else 0
    for _, side in present do
        local score = match:score(side)
        if score >= best then
            leading = if score > best then side else nil
            best = score
        end
    end
    return leading
end

-- The others move while a player waits, so a place that was chosen at the death would not be safe.
local function choose_place_late(player: Fighter, seconds: number, distance: number)
    local back_at = player.data.back_at
    local notice = math.min(seconds, LATE_SECONDS)
    local function choose()
        if match.is_fighting and match:exists(player) and player.data.back_at == back_at then
            player:respawn(notice, match:find_location(distance))
        end
    end
    if seconds > notice then
        furyd.after(seconds - notice, choose)
    else
        choose()
    end
end

function team_score.add(side: number, points: number)
    match:set_score(side, match:score(side) + points)
end

function team_score.play(terms: Terms)
    match.sides = "teams"

    -- Someone who has dropped out stays down, so that their pawn cannot be killed over and over.
    local function bring_back(player: Fighter)
        local is_on_the_way = match.seconds_open <= (player.data.back_at or -1)
        if match.is_fighting and player.is_present and not player.is_alive and not is_on_the_way then
            player.data.back_at = match.seconds_open + terms.respawn_seconds
            player:respawn(terms.respawn_seconds)
            if terms.respawn_distance then
                choose_place_late(player, terms.respawn_seconds, terms.respawn_distance)
            end
        end
    end

    furyd.on("loaded", bring_back)
    furyd.on("respawned", function(player: Fighter)
        player.data.back_at = nil
    end)
    furyd.on("died", function(death: Death)
        if death.victim.kind ~= "monster" then
            bring_back(death.victim)
        end
    end)

    -- Someone may have died while a slip in the rules kept this script from hearing of it.
    furyd.on("opened", function()
        for _, player in match:players() do
            bring_back(player)
        end
    end)

    furyd.on("round_started", function()
        for _, player in match:players() do
            player.data.back_at = nil
            match:set_score(player.side, match:score(player.side))
        end
    end)

    -- All the points of a tick are in before this is heard, so two sides can reach the limit together.
    furyd.on("scored", function(_: number, score: number)
        if terms.score_limit > 0 and score >= terms.score_limit then
            match:end_match(leader(), `{terms.score_limit} {if terms.score_limit == 1 then "point" else "points"} reached`)
        end
    end)

    furyd.on("unseated", function(leaver: Fighter)
        local sides = sides_with(function(player: Fighter): boolean
            return player.is_in_play
        end)
        if leaver.is_in_play and #sides == 1 and sides[1] ~= leaver.side then
            match:end_match(sides[1], "the others have left")
        end
    end)

    furyd.on("time_up", function()
        match:end_match(leader(), "time is up")
    end)
end

return team_score
