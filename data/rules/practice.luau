--!strict
-- The practice game's adapter. fury.luau runs beside it, and sets the players' stock health.

if not (game.has_class("GOGame.PracticeFight") and game.is_a(match.class, "PracticeFight")) then
    return
end

local HOTBAR_SLOTS = 24
local score = match:spawn("GOGame.PracticeScore", { visible_to = "loaded" })

local function show_score()
    local result = match.result
    score.Round = match.round
    score.bFighting = match.is_fighting
    score.RoundsWon = { match:rounds_won(0), match:rounds_won(1) }
    score.Result = if not result then "" elseif result.side then `side {result.side}` else "draw"
end

furyd.on("phase", show_score)
furyd.on("round_started", show_score)
furyd.on("round_ended", show_score)

furyd.on("loaded", function(player: Fighter)
    local ids = {}
    for slot = 1, HOTBAR_SLOTS do
        local ability = player:ability(slot)
        ids[slot] = if ability then ability.id else 0
    end
    player.controller:ClientHotbar(ids)
end)

furyd.on_call("PracticeFightController.ServerUseSlot", function(player: Fighter, call: Call)
    player:use(call.Slot + 1, call.Target)
end)

furyd.on("used", function(use: Use)
    local fighter, ability = use.fighter, use.ability :: Ability
    if fighter.pawn then
        match:call(fighter.pawn, "ClientUsed", ability.id, use.target and use.target.pawn)
    end
    if fighter.controller then
        fighter.controller:ClientCooldown(use.slot - 1, ability.cooldown)
    end
end)

local function refuse(use: Use)
    if use.fighter.controller then
        use.fighter.controller:ClientRefused(math.clamp(use.slot - 1, 0, 255), use.reason)
    end
end
furyd.on("refused", refuse)
furyd.on("interrupted", refuse)

furyd.on("damaged", function(hit: Hit)
    if hit.victim.pawn then
        match:call(hit.victim.pawn, "ClientHit", hit.source and hit.source.pawn, hit.amount)
    end
end)

furyd.on("changed", function(fighter: Fighter)
    local pawn, charges = fighter.pawn, fighter.charges
    if not pawn then
        return
    end
    pawn.Side = fighter.side
    pawn.Health = fighter.health
    pawn.HealthMax = fighter.max_health
    pawn.Shield = fighter.shield
    pawn.bStunned = fighter.is_stunned
    pawn.Charges = { charges.fire, charges.water, charges.air, charges.nature }
    pawn.GroundSpeed = (match:avatar_value(pawn, "GroundSpeed") or match:default(pawn, "GroundSpeed")) * fighter.pace
end)

furyd.on("monster_spawned", function(monster: Fighter)
    match:spawn("GOGame.PracticeMonster", { follows = monster }).Kind = monster.name
end)

furyd.on("launched", function(projectile: Projectile)
    match:spawn("GOGame.PracticeProjectile", { follows = projectile }).Ability = projectile.ability.id
end)

furyd.on("pickup_appeared", function(pickup: Pickup)
    match:spawn("GOGame.PracticePickup", { follows = pickup }).Kind = pickup.kind
end)

-- These are here and not in the modes, because a game that cannot show them is better off without.
furyd.on("round_started", function()
    if match.mode ~= "bloodbath" and match.mode ~= "hunt" then
        return
    end
    for _ = 1, 2 do
        match:spawn_pickup("Potion", match:find_location(600))
    end
    if match.mode == "bloodbath" then
        match:spawn_monster("Sentry", match:find_location(900))
    end
end)
