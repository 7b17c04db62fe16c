--!strict
-- An adapter for the conformance check's stand-in install. Its names are not Fury's.

local DAMAGE: { [string]: number } = { Jab = 15, Smash = 40 }
local REFUSALS: { [string]: string } = {
    range = "StandInTooFar",
    cooldown = "StandInTooSoon",
    charges = "StandInNoCharges",
}

furyd.play("StandInHuntGame", "hunt")

for _, row in game.table("ABI_StandInAbilities") do
    furyd.ability(row.abilityName, {
        id = row.abilityID,
        range = row.range,
        cooldown = row.cooldown,
        spends = row.chargeCost,
        builds = if row.abilityName == "Jab" then 1 else 0,
        effects = { damage = DAMAGE[row.abilityName] or 20 },
    })
end

-- It must reach a client after ClientRestart.
local score = match:spawn("GOGameType.StandInDuelScore", { visible_to = "loaded" })
local gates = match:placed("StandInGate")

local function show_score()
    score.StandInPhase = if match.phase == "live" then "StandInFighting"
        elseif match.phase == "over" then "StandInOver"
        else "StandInWarmUp"
    score.StandInRounds = { match:rounds_won(0), match:rounds_won(1) }
    for _, gate in gates do
        gate.bStandInOpen = match.round > 0
    end
end
furyd.on("phase", show_score)
furyd.on("round_ended", show_score)

furyd.on("seated", function(player: Fighter)
    player.hotbar = { "Jab", "Smash" }
    player.info.StandInValues = match:spawn("GOGame.StandInVitals", { owner = player })
    player.pawn.StandInTimers = match:spawn("GOGame.StandInCooldowns", { owner = player, visible_to = "owner" })
    player.data.shell = match:spawn("GOCLI.StandInShell", { owner = player, visible_to = "owner" })
end)

furyd.on("joined", function(player: Fighter)
    player.controller.StandInConsole = player.data.shell
end)

furyd.on("loaded", function(player: Fighter)
    local ids = {}
    for slot in player.hotbar do
        ids[slot] = (player:ability(slot) :: Ability).id
    end
    player.pawn:ClientStandInSlots(ids)
end)

furyd.on_call("StandInCommands.ServerStandInUse", function(player: Fighter, call: Call)
    player:use(call.Slot + 1, call.Target)
end)

furyd.on("used", function(use: Use)
    local ability = use.ability :: Ability
    if use.fighter.controller then
        use.fighter.pawn.StandInTimers:ClientStandInCooldown(ability.id, ability.cooldown)
    end
end)

furyd.on("refused", function(use: Use)
    if use.fighter.controller then
        use.fighter.controller:ClientStandInRefused(REFUSALS[use.reason :: string] or "StandInOther")
    end
end)

furyd.on("damaged", function(hit: Hit)
    for _, player in match:clients() do
        player.controller:ClientStandInHit(hit.source and hit.source.pawn, hit.victim.pawn, hit.amount)
    end
end)

furyd.on("monster_spawned", function(monster: Fighter)
    match:spawn("GOAI.StandInBeast", { follows = monster })
end)

furyd.on("changed", function(fighter: Fighter)
    if fighter.kind == "monster" then
        fighter.pawn.Health = fighter.health
        return
    end
    local vitals = fighter.info.StandInValues
    vitals.StandInHealth = fighter.health
    vitals.StandInMaxHealth = fighter.max_health
    vitals.StandInCharges = fighter.charges.fire
end)
