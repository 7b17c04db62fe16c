--!strict
-- The engine's own death: the pawn is torn off for good, so the next round needs a new one.

furyd.on("died", function(death: Death)
    death.victim.pawn.bTearOff = true
end)

furyd.on("round_started", function()
    for _, player in match:players() do
        if player.pawn.bTearOff then
            player:new_pawn()
        end
    end
end)
