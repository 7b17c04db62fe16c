--!strict
-- An adapter for the conformance check's second stand-in install. Its names are not Fury's.

local REFUSALS: { [string]: string } = { range = "CE_TooFar", cooldown = "CE_TooSoon", charges = "CE_NoCharges", energy = "CE_NoEnergy" }
local teams = { [0] = match:spawn("GOTeamInfo"), match:spawn("GOTeamInfo") }
local board = match:spawn("GOScoreEL", { visible_to = "loaded" })

furyd.mirror("GOCombatValues", {
    ["m_Stats[STAT_Health].Current"] = "health", ["m_Stats[STAT_Health].Max"] = "max_health",
    ["m_Stats[STAT_Energy].Current"] = "energy", ["m_Stats[STAT_Energy].Max"] = "max_energy",
    ["m_Stats[STAT_Fire].Current"] = "charges.fire", ["m_Stats[STAT_Water].Current"] = "charges.water",
    ["m_Stats[STAT_Air].Current"] = "charges.air", ["m_Stats[STAT_Nature].Current"] = "charges.nature",
})
furyd.relay("damaged", "GOCombatPlayerController.ClientCombatEvent", { {
    Kind = { value = "CE_Hit" }, Fx = "ability.data.fx", AbilityID = "ability.id",
    Source = "source.avatar_id", Victim = "victim.avatar_id", Amount = "amount",
} })
furyd.relay("used", "GORecastManager.ClientRecast", { "ability.id", "ready_at" }, { on = "fighter" })
furyd.relay("cast_started", "GOAvatar.ClientCastStart", { "ability.id", "clock", "cast_ends_at" }, { on = "fighter" })
furyd.relay("cast_finished", "GOAvatar.ClientCastFinish", { "ability.id", "clock" }, { on = "fighter" })
furyd.relay("interrupted", "GOAvatar.ClientCastFinish", { "ability.id", "clock", true }, { on = "fighter" })
furyd.relay("died", "PlayerController.ClientGotoState", { { value = "Dead" } }, { on = "victim" })
furyd.relay("respawned", "PlayerController.ClientGotoState", { { value = "PlayerWalking" } }, { on = "fighter" })

furyd.on("launched", function(projectile: Projectile)
    local actor = match:spawn("GOProjectileFx", { follows = projectile })
    actor.m_AbilityID, actor.m_Seeking = projectile.ability.id, projectile.target and projectile.target.pawn
end)

local function show_score()
    local rows, result = {}, match.result
    for position, player in match:players() do
        rows[position] = { Info = player.info, Team = player.info.Team, Kills = player.kills, Deaths = player.deaths, Damage = player.data.damage }
    end
    for index, team in teams do
        team.TeamIndex, team.Score = index, match:rounds_won(index)
    end
    board.m_Rows, board.m_Winner = rows, result and result.side and teams[result.side]
    board.m_Phase = if result then "MP_Over" elseif match.is_fighting then "MP_InProgress" elseif match.round > 0 then "MP_RoundOver" else "MP_WarmUp"
end
furyd.on("phase", show_score)
furyd.on("round_started", show_score)
furyd.on("round_ended", show_score)
furyd.on("damaged", function(hit: Hit)
    if hit.source then
        hit.source.data.damage = (hit.source.data.damage or 0) + hit.amount
    end
    show_score()
end)

local function show_buffs(effect: Effect)
    local buffs = {}
    for _, active in effect.fighter.effects do
        if active.ability and #buffs < 8 then
            table.insert(buffs, { AbilityID = active.ability.id, Caster = active.source and active.source.pawn, EndTime = active.ends_at, Stacks = active.stacks })
        end
    end
    effect.fighter.info.m_Values.m_Buffs = buffs
end
furyd.on("effect_started", show_buffs)
furyd.on("effect_ended", show_buffs)

local function join_team(player: Fighter)
    local own: { Marker } = {}
    for _, spawn in match:markers("GOArenaSpawn") do
        if spawn.properties.m_TeamNumber == player.team then
            table.insert(own, spawn)
        end
    end
    player.info.Team, player.start = teams[player.team :: number], own[player.id % #own + 1]
end

local function equip(player: Fighter)
    player.pawn.m_Recasts, player.pawn.m_Inventory = player.data.recasts, player.data.inventory
    local slots = {}
    for slot in player.hotbar do
        local ability = player:ability(slot)
        slots[slot] = ability and { Kind = "SLOT_Ability", ID = ability.id, Rank = ability.rank }
    end
    player.pawn:ClientSetHotbar(slots)
end

furyd.on("seated", function(player: Fighter)
    local data, owned: SpawnOptions = player.data, { owner = player }
    player.info.m_Values = match:spawn("GOCombatValues", owned)
    data.recasts, data.inventory, data.shell = match:spawn("GORecastManager", owned), match:spawn("GOInventory", owned), match:spawn("GOCLIInterpreter", owned)
    data.inventory["m_Worn[0].ItemID"] = player.pawn.m_Weapon.ItemID
    join_team(player)
end)
furyd.on("team_changed", join_team)
furyd.on("joined", function(player: Fighter)
    player.controller.m_Interpreter = player.data.shell
end)
furyd.on("loaded", equip)
furyd.on("new_pawn", equip)
furyd.on("round_started", function()
    for _, player in match:clients() do
        player.controller:ClientGotoState("PlayerWalking")
    end
end)

local function use(player: Fighter, what: Ability? | number, target: number?, sequence: number?)
    local is_used, reason = player:use(what, match:find_avatar(target or 0))
    if not is_used then
        player.controller:ClientCombatEvent({ Kind = REFUSALS[reason :: string] or "CE_Other", Sequence = sequence })
    end
end
furyd.on_call("GOInterpreter.ServerUseAbility", function(player: Fighter, call: Call)
    use(player, furyd.find_ability(call.Request.AbilityID), call.Request.Target, call.Request.Sequence)
end)
furyd.on_call("GOInterpreter.ServerCommand", function(player: Fighter, call: Call)
    use(player, tonumber(call.Line:match("^HotKey (%d%d?)$") or 0), player.data.target)
end)
furyd.on_call("GOCombatPlayerController.ServerSetTarget", function(player: Fighter, call: Call)
    player.data.target = call.Target
end)
furyd.on_call("GOCombatPlayerController.ServerRequestAvatarData", function(player: Fighter, call: Call)
    local avatar = match:find_avatar(call.Who)
    player.controller:ClientAvatarData(call.RequestID, call.Who, avatar and avatar.name)
end)
