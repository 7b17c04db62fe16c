--!strict
-- The abilities of the conformance check's second stand-in install. Its tables lack what they do.

local ELEMENTS: { Element } = { "fire", "water", "air", "nature" }

for _, row in game.table("ABI_Abilities") do
    local name: string = (game.row("CMN_Strings", row.nameID) :: Row).text
    furyd.ability(if row.rank > 1 then `{name} {row.rank}` else name, {
        id = row.abilityID, rank = row.rank, is_choosable = true, data = { fx = row.fxName },
        target = if row.bFriendly then "ally" else "enemy", range = row.range,
        cooldown = row.recast, cast_seconds = row.castTime, projectile_speed = row.missileSpeed,
        element = ELEMENTS[row.element + 1], builds = row.chargeGain, spends = row.chargeCost, energy = row.energyCost,
        effects = if row.bFriendly then { shield = 20, seconds = 15 } else { damage = 15 * row.rank + 10 * row.chargeCost },
    })
end
