--!strict
-- Fury's adapter. Nobody has yet found the names by which Fury's client fights, so this uses only
-- what the profile binds: the stock health, score and deaths, and chat. It runs beside your own
-- adapter. To change it, put a fury.luau of your own in data/rules; an empty one switches it off.

local PREFIX = "!"
local MONSTERS = -1

local REFUSALS: { [string]: string } = {
    not_fighting = "No round is on.",
    dead = "You are dead.",
    stunned = "You are stunned.",
    casting = "You are still casting.",
    empty_slot = "That slot is empty.",
    cooldown = "That is not ready yet.",
    charges = "You lack the charges.",
    no_target = "There is no target.",
    wrong_target = "That is no target for it.",
    range = "The target is too far away.",
}

local function show(actor: Actor?, field: string, value: number)
    if actor and match:is_bound(actor, field) then
        actor[field] = value
    end
end

-- A player whose client has its own way to fight is spared a line for every blow.
local function tell(fighter: Fighter?, text: string)
    if fighter and fighter.data.fights_by_chat then
        fighter:tell(text)
    end
end

local function winners_of(result: Result): string
    local names = {}
    for _, winner in result.winners do
        table.insert(names, winner.name)
    end
    if #names == 0 then
        return if result.side == MONSTERS then "The monsters win" else "Nobody wins"
    elseif #names > 3 then
        return `{names[1]} and {#names - 1} others win`
    end
    return `{table.concat(names, " and ")} {if #names == 1 then "wins" else "win"}`
end

local function find_player(start_of_name: string): Fighter?
    for _, player in match:players() do
        if player.name:lower():sub(1, #start_of_name) == start_of_name:lower() then
            return player
        end
    end
    return nil
end

local function list_slots(player: Fighter)
    for first = 1, #player.hotbar, 4 do
        local slots = {}
        for slot = first, first + 3 do
            local ability = player:ability(slot)
            if ability then
                table.insert(slots, `{PREFIX}{slot} {ability.name}`)
            end
        end
        if #slots > 0 then
            player:tell(table.concat(slots, ", "))
        end
    end
    player:tell(`A slot aims at the nearest enemy, or at a name: {PREFIX}1 Wren`)
end

local function run_command(player: Fighter, line: string)
    local slot, name = line:match("^%s*(%d%d?)%s*(.-)%s*$")
    player.data.fights_by_chat = true
    if slot and name then
        player:use(tonumber(slot) :: number, if name == "" then player:nearest_enemy() else find_player(name))
    else
        list_slots(player)
    end
end

local function adapt()
    furyd.on_command(PREFIX, run_command)

    furyd.on("seated", function(player: Fighter)
        local health = match:is_bound(player.pawn, "Health") and match:avatar_value(player.pawn, "Health")
        if health and health > 0 then
            player.max_health = math.min(health, 1000000)
        end
    end)

    furyd.on("changed", function(fighter: Fighter)
        show(fighter.pawn, "Health", fighter.health)
        show(fighter.info, "Score", fighter.score)
        show(fighter.info, "Deaths", fighter.deaths)
    end)

    local function explain(use: Use)
        tell(use.fighter, REFUSALS[use.reason :: string])
    end
    furyd.on("refused", explain)
    furyd.on("interrupted", explain)

    furyd.on("used", function(use: Use)
        tell(use.fighter, `You use {(use.ability :: Ability).name}.`)
    end)

    furyd.on("damaged", function(hit: Hit)
        local victim = hit.victim
        tell(hit.source, `{victim.name} takes {hit.amount}, and has {victim.health} left.`)
        tell(victim, `You take {hit.amount}, and have {victim.health} left.`)
    end)

    furyd.on("died", function(death: Death)
        local killer = death.source
        match:say(if killer then `{killer.name} kills {death.victim.name}.` else `{death.victim.name} dies.`)
    end)

    furyd.on("round_started", function(round: number)
        match:say(`Round {round}. Say {PREFIX}1 to attack, or {PREFIX} for all your abilities.`)
    end)

    furyd.on("round_ended", function(result: Result)
        match:say(`{winners_of(result)} round {match.round}.`)
    end)

    furyd.on("ended", function(result: Result)
        match:say(`{winners_of(result)} the match{if result.reason == "" then "" else ": "}{result.reason}.`)
    end)
end

furyd.on("opened", function()
    if match.mode then
        adapt()
    end
end)
