--!strict
-- Vortex: a crystal appears between the teams' bases, and whoever carries it to their own scores.
-- Fury's scoring was not found, so this is ours.
--
-- A team's base is at its first player's start, unless an adapter has put a location for that team
-- in match.data.bases.

local team_score = require("../lib/team_score")

local PAUSE_SECONDS: number = furyd.setting("vortex.pause_seconds")
local DISTANCE: number = furyd.setting("vortex.distance")
local BASE_RADIUS: number = furyd.setting("vortex.base_radius")
local CRYSTAL_TERMS: CarryTerms = {
    slow = math.min(furyd.setting("vortex.carrier_slow"), 1),
    return_seconds = furyd.setting("vortex.return_seconds"),
    away_seconds = furyd.setting("vortex.away_seconds"),
}

local BASE, CRYSTAL = "Base", "Crystal"
local CAPTURE_POINTS, KILL_POINTS = 10, 1
-- So many places are judged as the crow flies, and the best of them by the ways that lead there.
local PLACES_DRAWN, MOST_WAYS_FOUND = 80, 24
-- A difference between the teams' ways weighs this much more than a way that is too short or too long.
local UNFAIRNESS_WEIGHT = 4

team_score.play({
    score_limit = furyd.setting("vortex.score_limit"),
    respawn_seconds = furyd.setting("vortex.respawn_seconds"),
})

local function bases(): { Zone }
    local found = {}
    for _, zone in match:zones() do
        if zone.name == BASE then
            table.insert(found, zone)
        end
    end
    return found
end

local function base_of(side: number): Zone?
    for _, base in bases() do
        if base.side == side then
            return base
        end
    end
    return nil
end

local function find_crystal(): Carriable?
    for _, carriable in match:carriables() do
        if carriable.name == CRYSTAL then
            return carriable
        end
    end
    return nil
end

local function straight_length(from: vector, to: vector): number
    return vector.magnitude(to - from)
end

local function way_length(from: vector, to: vector): number
    local corners = match:path(from, to)
    if not corners then
        return math.huge
    end
    local length = 0
    for _, corner in corners do
        length += straight_length(from, corner)
        from = corner
    end
    return length + straight_length(from, to)
end

-- It is zero for a place that is just the wanted distance from every base.
local function flaw_of(place: vector, all: { Zone }, length: (vector, vector) -> number): number
    local shortest, longest = math.huge, 0
    for _, base in all do
        local way = length(place, base.location)
        if way == math.huge then
            return way
        end
        shortest = math.min(shortest, way)
        longest = math.max(longest, way)
    end
    return UNFAIRNESS_WEIGHT * (longest - shortest) + math.abs(shortest - DISTANCE)
end

local function choose_place(): vector
    local all = bases()
    local drawn: { { place: vector, flaw: number } } = {}
    for _ = 1, PLACES_DRAWN do
        local place = match:find_location()
        table.insert(drawn, { place = place, flaw = flaw_of(place, all, straight_length) })
    end
    table.sort(drawn, function(one: { place: vector, flaw: number }, other: { place: vector, flaw: number }): boolean
        return one.flaw < other.flaw
    end)
    local best, least = drawn[1].place, math.huge
    for position = 1, MOST_WAYS_FOUND // math.max(#all, 1) do
        local flaw = flaw_of(drawn[position].place, all, way_length)
        if flaw < least then
            best, least = drawn[position].place, flaw
        end
    end
    return best
end

-- The carrier makes for its base, its team fights whoever is near, and all others go for the crystal.
local function direct_bots()
    local crystal = find_crystal()
    local carrier = crystal and crystal.carrier
    for _, bot in match:players() do
        if bot.kind ~= "bot" then
            continue
        elseif not carrier then
            bot:set_goal(crystal)
        elseif carrier == bot then
            bot:set_goal(base_of(bot.side))
        else
            bot:set_goal(if carrier.side == bot.side then nil else carrier)
        end
    end
end

-- A team may get its first player only after the start.
local function open_bases()
    local chosen: { [number]: vector } = match.data.bases or {}
    for _, player in match:players() do
        if not base_of(player.side) then
            match:spawn_zone(BASE, chosen[player.side] or player.start, { radius = BASE_RADIUS, side = player.side })
        end
    end
end

local function keep_crystal_in_play()
    if not match.is_fighting then
        return
    end
    open_bases()
    if not find_crystal() and match.seconds_open >= (match.data.next_crystal_at or 0) then
        match:spawn_carriable(CRYSTAL, choose_place(), CRYSTAL_TERMS)
    end
    direct_bots()
end

local function score_if_at_base(player: Fighter)
    local crystal, base = player.carrying, base_of(player.side)
    if match.is_fighting and crystal and crystal.name == CRYSTAL and base and table.find(match:fighters_in(base), player) then
        match:destroy(crystal)
        -- A time and not a wait, so that it outlasts a reload.
        match.data.next_crystal_at = match.seconds_open + PAUSE_SECONDS
        player.score += CAPTURE_POINTS
        furyd.emit("vortex.captured", player)
        team_score.add(player.side, 1)
    end
    direct_bots()
end

furyd.on("round_started", function()
    match.data.next_crystal_at = nil
    keep_crystal_in_play()
end)
furyd.every(1, keep_crystal_in_play)

furyd.on("entered", score_if_at_base)
furyd.on("taken", score_if_at_base)
furyd.on("dropped", direct_bots)
furyd.on("returned", direct_bots)

furyd.on("deaths", function(deaths: { Death })
    for _, death in deaths do
        local killer = death.source
        if match.is_fighting and killer and killer.side ~= death.victim.side and death.victim.kind ~= "monster" then
            killer.score += KILL_POINTS
        end
    end
end)
