--!strict
-- Defines 400 abilities that members may choose, and a budget for them.

local NOUNS = { "Strike", "Balm", "Snare", "Ward", "Venom" }
local ADJECTIVES = { "Searing", "Tidal", "Howling", "Thorned" }
local ELEMENTS: { any } = { "fire", "water", "air", "nature" }
local RANKS = 20

local function effects_of(noun: string, rank: number): Effects
    local all: { [string]: Effects } = {
        Strike = { damage = 5 + rank },
        Balm = { heal = 4 + rank },
        Snare = { slow = 0.4, seconds = 2 + rank / 10 },
        Ward = { shield = 5 + rank, seconds = 6 },
        Venom = { damage_a_second = 1 + rank // 5, seconds = 5 },
    }
    return all[noun]
end

local costs = {}
for position, adjective in ADJECTIVES do
    for _, noun in NOUNS do
        for rank = 1, RANKS do
            local name = `{adjective} {noun} {rank}`
            local is_friendly = noun == "Balm" or noun == "Ward"
            furyd.ability(name, {
                description = `A {string.lower(noun)} of the school of {ELEMENTS[position]}, as its adepts of rank {rank} have learnt it.`,
                rank = rank,
                element = ELEMENTS[position],
                target = if is_friendly then "ally" else "enemy",
                range = 900,
                cooldown = 3,
                energy = rank,
                effects = effects_of(noun, rank),
                is_choosable = true,
            })
            costs[name] = rank
        end
    end
end

furyd.limit_loadout("Points", { most = 30, costs = costs })
