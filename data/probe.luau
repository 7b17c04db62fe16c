--!strict
-- The probe adds this to the embedded rules. A bot might take long to find the player, or lose.

local SECONDS_TO_LIVE = 4
local LETHAL: Effects = { damage = 1000000 }

furyd.on("round_started", function()
    furyd.wait(SECONDS_TO_LIVE)
    for _, player in match:clients() do
        if match.is_fighting and player.deaths == 0 then
            player:apply(LETHAL, player:nearest_enemy())
        end
    end
end)
