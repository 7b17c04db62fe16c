--!strict
-- Keeps 32 monsters alive.

local MONSTERS = 32
local KINDS = { "Prowler", "Spitter", "Brute", "Prowler" }

furyd.every(0.25, function()
    if not match.is_fighting then
        return
    end
    local alive = 0
    for _, monster in match:monsters() do
        alive += if monster.is_alive then 1 else 0
    end
    for _ = alive + 1, MONSTERS do
        match:spawn_monster(KINDS[math.random(#KINDS)], match:find_location())
    end
end)
