--!strict
-- Bloodbath: everyone against everyone, until the time limit. A kill's points are shared by damage
-- dealt, and a high scorer is worth more. A corpse drops a token, which pays its holder for a while.

local KILL_POINTS: number = furyd.setting("bloodbath.kill_points")
local BOUNTY_SHARE: number = furyd.setting("bloodbath.bounty_share")
local RESPAWN_SECONDS: number = furyd.setting("bloodbath.respawn_seconds")
local TOKEN_POINTS: number = furyd.setting("bloodbath.token_points_a_second")
local TOKEN_SECONDS: number = furyd.setting("bloodbath.token_seconds")
local SCORE_LIMIT: number = furyd.setting("bloodbath.score_limit")

-- The oldest that lie about are taken away beyond this.
local MOST_TOKENS = 32
-- How far from the others a player comes back.
local RESPAWN_DISTANCE = 700
local MOST_POINTS = 1000000000

match.sides = "free_for_all"

-- Nil where two have as much.
local function leader(): number?
    local side, best = nil, 0
    for _, player in match:players() do
        if player.score >= best then
            side, best = if player.score > best then player.side else nil, player.score
        end
    end
    return side
end

local function award(player: Fighter, points: number)
    player.score = math.min(player.score + math.round(points), MOST_POINTS)
    if SCORE_LIMIT > 0 and player.score >= SCORE_LIMIT then
        match:end_match(leader(), `{SCORE_LIMIT} points reached`)
    end
end

local function drop_token(at: vector)
    local tokens = match.data.tokens
    table.insert(tokens, match:place_pickup("Token", at))
    if #tokens > MOST_TOKENS then
        match:destroy(table.remove(tokens, 1))
    end
end

furyd.on("round_started", function()
    match.data.tokens = {}
    for _, player in match:players() do
        player.data.token_seconds = nil
    end
end)

furyd.on("died", function(death: Death)
    local victim, damage = death.victim, 0
    if victim.kind == "monster" or not match.is_fighting then
        return
    end
    victim.data.token_seconds = nil
    drop_token(victim.location)
    victim:respawn(RESPAWN_SECONDS, match:find_place(RESPAWN_DISTANCE))
    for _, attacker in death.attackers do
        damage += attacker.damage
    end
    local worth = KILL_POINTS + victim.score * BOUNTY_SHARE
    for _, attacker in death.attackers do
        if attacker.fighter.kind ~= "monster" and attacker.damage > 0 then
            award(attacker.fighter, worth * attacker.damage / damage)
        end
    end
end)

furyd.on("picked_up", function(player: Fighter, pickup: Pickup)
    if pickup.kind == "Token" then
        player.data.token_seconds = (player.data.token_seconds or 0) + TOKEN_SECONDS
    end
end)

furyd.every(1, function()
    for _, player in match:players() do
        if match.is_fighting and (player.data.token_seconds or 0) > 0 then
            player.data.token_seconds -= 1
            award(player, TOKEN_POINTS)
        end
    end
end)

furyd.on("unseated", function(player: Fighter)
    local players = match:players()
    if player.is_in_play and #players == 1 then
        match:end_match(players[1].side, "the others have left")
    end
end)

furyd.on("time_up", function()
    match:end_match(leader(), "time is up")
end)
