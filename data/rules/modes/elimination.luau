--!strict
-- Elimination: teams, one life a round, best of three.

local ROUNDS_TO_WIN: number = furyd.setting("elimination.rounds_to_win")
local MOST_ROUNDS: number = furyd.setting("elimination.most_rounds")
local PAUSE_SECONDS: number = furyd.setting("elimination.pause_seconds")

match.sides = "teams"

local function sides_with(counts: (Fighter) -> boolean): { number }
    local sides = {}
    for _, player in match:players() do
        if counts(player) and not table.find(sides, player.side) then
            table.insert(sides, player.side)
        end
    end
    return sides
end

local function sides_in_play(): { number }
    return sides_with(function(player: Fighter): boolean
        return player.is_in_play
    end)
end

-- Nil where two have as many.
local function side_with_most_rounds(): number?
    local leader, most = nil, 0
    for _, side in sides_in_play() do
        local won = match:rounds_won(side)
        if won >= most then
            leader, most = if won > most then side else nil, won
        end
    end
    return leader
end

local function judge_round()
    local alive = sides_with(function(player: Fighter): boolean
        return player.is_in_play and player.is_alive
    end)
    if #alive > 1 or not match:end_round(alive[1], PAUSE_SECONDS) then
        return
    end
    if alive[1] and match:rounds_won(alive[1]) >= ROUNDS_TO_WIN then
        match:end_match(alive[1], `{ROUNDS_TO_WIN} rounds won`)
    elseif match.round >= MOST_ROUNDS then
        match:end_match(side_with_most_rounds(), `{MOST_ROUNDS} rounds played`)
    end
end

furyd.on("died", function(death: Death)
    local killer = death.source
    if death.victim.kind ~= "monster" then
        if killer and killer.side ~= death.victim.side then
            killer.score += 1
        end
        judge_round()
    end
end)

-- A leaver's pawn stands and can be killed until the seat is given up.
furyd.on("unseated", function(player: Fighter)
    local sides = sides_in_play()
    if not player.is_in_play then
        return
    elseif #sides == 1 and sides[1] ~= player.side then
        match:end_match(sides[1], "the others have left")
    elseif #sides > 1 then
        judge_round()
    end
end)

furyd.on("time_up", function()
    match:end_match(side_with_most_rounds(), "time is up")
end)
