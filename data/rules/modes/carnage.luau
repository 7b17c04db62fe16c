--!strict
-- Carnage: teams kill for points, and the fallen come back. Fury's scoring was not found, so this is ours.

local team_score = require("../lib/team_score")

-- How far from the others a player comes back, so that nobody can lie in wait at a start.
local RESPAWN_DISTANCE = 700

team_score.play({
    score_limit = furyd.setting("carnage.score_limit"),
    respawn_seconds = furyd.setting("carnage.respawn_seconds"),
    respawn_distance = RESPAWN_DISTANCE,
})

local function is_enemy_player(fighter: Fighter?, of: Fighter): boolean
    return fighter ~= nil and fighter.kind ~= "monster" and fighter.side ~= of.side
end

-- A death that no enemy has caused goes to the one who has hurt the victim most. So a leap into a
-- pit is no way to a fresh life, and an unhurt player's leaps cost their team nothing.
local function scorer_of(death: Death): Fighter?
    if is_enemy_player(death.source, death.victim) then
        return death.source
    end
    local scorer: Fighter? = nil
    local most = 0
    for _, attacker in death.attackers do
        if is_enemy_player(attacker.fighter, death.victim) and attacker.damage > most then
            scorer, most = attacker.fighter, attacker.damage
        end
    end
    return scorer
end

furyd.on("deaths", function(deaths: { Death })
    for _, death in deaths do
        local scorer = scorer_of(death)
        if not match.is_fighting or death.victim.kind == "monster" then
            continue
        elseif scorer then
            scorer.score += 1
            team_score.add(scorer.side, 1)
        else
            death.victim.score -= 1
        end
    end
end)
