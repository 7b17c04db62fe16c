--!strict
-- Runs once as the server starts or reloads. All matches share what it defines.

-- The client's table does not say what an ability does, so that is ours to say.
local EFFECTS: { [string]: Effects } = {
    Cut = { damage = 8 },
    Firebrand = { damage = 20 },
    Sap = { armour = -0.1, seconds = 6, stacks = 3 },
    Snare = { damage = 4, root = 1.5 },
}

for _, row in game.table("Skills") do
    local name: string = (game.row("Words", row.wordId) :: Row).text
    furyd.ability(name, {
        id = row.id,
        range = row.reach,
        cooldown = row.pause,
        cast_seconds = row.windUp,
        projectile_speed = row.flight,
        energy = row.cost,
        effects = EFFECTS[name],
        is_choosable = true,
        data = { look = row.look },
    })
end
