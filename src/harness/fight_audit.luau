--!strict
-- Keeps its own account of every use, and raises an error at one that should have been refused.
-- A strictness above 1 makes it expect more than the rules do, to show that it can fail.

local STRICTNESS: number = furyd.setting("audit.strictness")
local LAG_SECONDS, MOST_CHARGES = 0.25, 5
-- Bots walk on in the tick of their use, before this script hears of it.
local STEP = 30
local OPPOSED: { [string]: string } = { fire = "water", water = "fire", air = "nature", nature = "air" }

local function forget(fighter: Fighter)
    fighter.data.ready_at, fighter.data.charges = {}, {}
end

furyd.on("seated", forget)
furyd.on("monster_spawned", forget)
furyd.on("respawned", forget)
furyd.on("round_started", function()
    for _, player in match:players() do
        forget(player)
    end
end)

furyd.every(0, function()
    for _, fighters in { match:players(), match:monsters() } do
        for _, fighter in fighters do
            local trail = fighter.data.trail or {}
            table.insert(trail, { at = match.seconds_open, place = fighter.location })
            while match.seconds_open - trail[1].at > LAG_SECONDS do
                table.remove(trail, 1)
            end
            fighter.data.trail = trail
        end
    end
end)

-- Whether the two have seen each other within the time that an attacker can lag.
local function had_sight(one: Fighter, other: Fighter): boolean
    local own = one.data.trail or {}
    for _, from in { one.location, if #own > 0 then own[#own].place else nil } do
        if match:has_sight(from, other.location) then
            return true
        end
        for _, past in other.data.trail or {} do
            if match:has_sight(from, past.place) then
                return true
            end
        end
    end
    return false
end

-- A projectile and an effect over time land long after their use.
furyd.on("damaged", function(hit: Hit)
    local ability, source = hit.ability, hit.source
    if ability and source and ability.projectile_speed == 0 and ability.effects.damage_a_second == 0 then
        assert(had_sight(source, hit.victim), `{ability.name} hit without sight`)
    end
end)

furyd.on("used", function(use: Use)
    local fighter, target, ability = use.fighter, use.target :: Fighter, use.ability :: Ability
    local nearest = vector.magnitude(target.location - fighter.location)
    for _, past in target.data.trail or {} do
        nearest = math.min(nearest, vector.magnitude(past.place - fighter.location))
    end
    local is_in_range = nearest * STRICTNESS <= ability.range + STEP
    local ready_at, next_use = fighter.data.ready_at, match.seconds_open + ability.cooldown * STRICTNESS
    local is_ready = match.seconds_open + 0.0001 >= math.max(ready_at[use.slot] or 0, ready_at[ability.name] or 0)
    ready_at[use.slot], ready_at[ability.name] = next_use, next_use

    -- A cast may yet be interrupted, so it is given the charges that it builds and takes none away.
    local charges, opposed = fighter.data.charges, OPPOSED[ability.element]
    local left = (charges[ability.element] or 0) - ability.spends * STRICTNESS
    charges[ability.element] = math.clamp(left + ability.builds, 0, MOST_CHARGES)
    if ability.cast_seconds == 0 then
        charges[opposed] = math.max((charges[opposed] or 0) - ability.builds, 0)
    end

    assert(is_in_range, `{ability.name} beat its range: {nearest}`)
    assert(had_sight(fighter, target), `{ability.name} was used without sight`)
    assert(is_ready, `{ability.name} beat its cooldown`)
    assert(left >= 0, `{ability.name} beat its cost`)
    print("used")
end)
