--!strict
-- A whole adapter, for the invented example game. docs/recipes.md explains each part.

-- ==== Hotkeys and hits ====

furyd.on_call("ExampleController.ServerInvoke", function(player: Fighter, call: Call)
    player:use(furyd.find_ability(call.Order.Ability), match:find_avatar(call.Order.Target))
end)
furyd.relay("refused", "ExampleController.ClientDenied", { "reason" }, { to = "fighter" })
furyd.relay("damaged", "ExampleController.ClientBlow", {
    { From = "source.avatar_id", To = "victim.avatar_id", Look = "ability.data.look", Amount = "amount" },
})

furyd.on("launched", function(projectile: Projectile)
    local missile = match:spawn("ExampleMissile", { follows = projectile })
    missile.Ability = projectile.ability.id
    missile.Seeks = projectile.target and projectile.target.pawn
end)

-- ==== Time stamps ====

furyd.relay("used", "ExampleController.ClientReadyAt", { "ability.id", "ready_at" }, { to = "fighter" })
furyd.relay("cast_started", "ExamplePawn.ClientWindUp", { "ability.id", "clock", "cast_ends_at" }, { on = "fighter" })

-- ==== Health, energy and effects ====

furyd.on("seated", function(player: Fighter)
    player.info.Vitals = match:spawn("ExampleVitals", { owner = player })
end)

furyd.mirror("ExampleVitals", {
    ["Pools[POOL_Health].Now"] = "health",
    ["Pools[POOL_Health].Most"] = "max_health",
    ["Pools[POOL_Energy].Now"] = "energy",
    ["Pools[POOL_Energy].Most"] = "max_energy",
})

local function show_auras(changed: Effect)
    local auras = {}
    for _, effect in changed.fighter.effects do
        if effect.ability and #auras < 4 then
            table.insert(auras, { Ability = effect.ability.id, Until = effect.ends_at, Stacks = effect.stacks })
        end
    end
    changed.fighter.info.Vitals.Auras = auras
end
furyd.on("effect_started", show_auras)
furyd.on("effect_ended", show_auras)

-- ==== Teams ====

local squads = {}
for team = 0, match.teams - 1 do
    squads[team] = match:spawn("ExampleSquad")
    squads[team].Number = team
end

local function show_team(player: Fighter)
    player.info.Squad = squads[player.team :: number]
end
furyd.on("seated", show_team)
furyd.on("team_changed", show_team)

local function show_points()
    for team, squad in squads do
        squad.Points = match:score(team)
    end
end
furyd.on("phase", show_points)
furyd.on("scored", show_points)

-- ==== Death, and the next pawn ====

furyd.on("died", function(death: Death)
    death.victim.pawn.bTearOff = true
end)

-- A new life begins at a respawn, at the start of a round, and when the match waits for a rematch.
local function renew_pawns()
    for _, player in match:players() do
        if player.is_alive and player.pawn.bTearOff then
            player:new_pawn()
        end
    end
end
furyd.on("respawned", renew_pawns)
furyd.on("round_started", renew_pawns)
furyd.on("phase", renew_pawns)

-- What the old pawn was told, the new one must be told again.
local function send_slots(player: Fighter)
    local ids = {}
    for slot in player.hotbar do
        local ability = player:ability(slot)
        ids[slot] = if ability then ability.id else 0
    end
    player.pawn:ClientSlots(ids)
end
furyd.on("loaded", send_slots)
furyd.on("new_pawn", send_slots)
furyd.on("character_loaded", send_slots)
