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

-- A death that no enemy has caused costs a point, so that a leap into a pit is no way to a fresh life.
furyd.on("deaths", function(deaths: { Death })
    for _, death in deaths do
        local killer, victim = death.source, death.victim
        if not match.is_fighting or victim.kind == "monster" then
            continue
        elseif killer and killer.kind ~= "monster" and killer.side ~= victim.side then
            killer.score += 1
            team_score.add(killer.side, 1)
        else
            team_score.add(victim.side, -1)
        end
    end
end)
