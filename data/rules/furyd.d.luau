-- The types of furyd's script API, for editors. docs/scripting.md explains each name.
-- With the Luau language server, list this file under `luau-lsp.types.definitionFiles`, and set
-- `luau-lsp.platform.type: "standard"`. Its default is Roblox, which has a `game` of its own.

-- Its fields are the game's own, which furyd checks as the script runs.
export type Actor = any
-- Its fields are the parameters of the function that the client has called.
export type Call = any
-- Its fields are the columns of its table.
export type Row = any

export type Element = "fire" | "water" | "air" | "nature"
export type Phase = "waiting" | "countdown" | "live" | "over" | "closed"
-- One of the words that docs/combat.md lists, or the reason that a hook has given.
export type Refusal = string

export type Effects = {
    damage: number?,
    heal: number?,
    energy: number?,
    knockback: number?,
    dispel: number?,
    cleanse: number?,
    stun: number?,
    root: number?,
    silence: number?,
    seconds: number?,
    stacks: number?,
    shield: number?,
    slow: number?,
    damage_a_second: number?,
    heal_a_second: number?,
    haste: number?,
    power: number?,
    armour: number?,
    max_health: number?,
    energy_a_second: number?,
}

export type AbilityNumbers = {
    id: number?,
    rank: number?,
    description: string?,
    target: ("enemy" | "ally" | "caster")?,
    range: number?,
    radius: number?,
    cooldown: number?,
    cast_seconds: number?,
    projectile_speed: number?,
    element: Element?,
    builds: number?,
    spends: number?,
    energy: number?,
    effects: Effects?,
    combo: { string }?,
    is_choosable: boolean?,
    data: { [string]: any }?,
}

export type Ability = {
    name: string,
    id: number,
    rank: number,
    description: string,
    target: "enemy" | "ally" | "caster",
    range: number,
    radius: number,
    cooldown: number,
    cast_seconds: number,
    projectile_speed: number,
    element: Element,
    builds: number,
    spends: number,
    energy: number,
    effects: Effects,
    combo: { string },
    is_choosable: boolean,
    data: { [string]: any },
}

export type ItemNumbers = {
    id: number?,
    stack: number?,
    effects: Effects?,
    place: string?,
    health: number?,
    power: number?,
    armour: number?,
    grants: { string }?,
}

export type Character = {
    revision: number,
    look: string?,
    hotbar: { string }?,
    bag: { [number]: { item: string, id: number, count: number }? },
    bag_slots: number,
    equipment: { [string]: string? },
    values: { [string]: any },
}

export type Answer = {
    action: "move" | "use" | "equip" | "unequip" | "discard" | "give" | "take" | "hotbar" | "look" | "store",
    result: "ok" | "stale" | "no_slot" | "empty" | "count" | "no_room" | "wrong_item"
        | "not_fighting" | "dead" | "stunned" | "cooldown" | "no_effect" | "unavailable",
    item: string?,
    key: string?,
}

export type Fighter = {
    id: number,
    avatar_id: number,
    name: string,
    kind: "person" | "bot" | "monster",
    seat: number?,
    team: number?,
    side: number,
    is_in_play: boolean,
    is_present: boolean,
    is_alive: boolean,
    is_stunned: boolean,
    is_rooted: boolean,
    is_silenced: boolean,
    is_casting: boolean,
    health: number,
    max_health: number,
    energy: number,
    max_energy: number,
    shield: number,
    power: number,
    armour: number,
    effects: { Effect },
    carrying: Carriable?,
    pace: number,
    speed: number,
    charges: { fire: number, water: number, air: number, nature: number },
    hotbar: { string },
    score: number,
    kills: number,
    deaths: number,
    location: vector,
    yaw: number,
    -- It reads as a vector, and can also be set to a marker.
    start: any,
    behaviour: ("patrol" | "chase" | "attack" | "return")?,
    pawn: Actor,
    info: Actor,
    controller: Actor,
    data: { [any]: any },
    use: (self: Fighter, slot_or_ability: (number | string | Ability)?, target: (Fighter | Actor)?) -> (boolean, Refusal?),
    ability: (self: Fighter, slot: number) -> Ability?,
    cooldown: (self: Fighter, slot_or_ability: number | string | Ability) -> number,
    set_cooldown: (self: Fighter, slot_or_ability: number | string | Ability, seconds: number) -> (),
    nearest_enemy: (self: Fighter) -> Fighter?,
    apply: (self: Fighter, effects: Effects | Ability | string, source: Fighter?, ability: (Ability | string)?) -> (),
    dispel: (self: Fighter, effect: Effect) -> boolean,
    new_pawn: (self: Fighter) -> Actor,
    drop: (self: Fighter) -> boolean,
    set_goal: (self: Fighter, goal: (vector | Fighter | Carriable | Zone | Pickup)?) -> (),
    respawn: (self: Fighter, after_seconds: number?, at: vector?) -> (),
    tell: (self: Fighter, text: string) -> (),
    call: (self: Fighter, actor: Actor, name: string, ...any) -> (),
    character: Character?,
    move_item: (self: Fighter, revision: number?, from: number, to: number, count: number?) -> (),
    use_item: (self: Fighter, revision: number?, slot: number) -> (),
    equip: (self: Fighter, revision: number?, slot: number) -> (),
    unequip: (self: Fighter, revision: number?, place: string) -> (),
    discard: (self: Fighter, revision: number?, slot: number, count: number?) -> (),
    give: (self: Fighter, item: string, count: number?) -> (),
    take: (self: Fighter, item: string, count: number?) -> (),
    save_hotbar: (self: Fighter, revision: number?, slots: { string }?) -> (),
    save_look: (self: Fighter, revision: number?, look: string?) -> (),
    store: (self: Fighter, revision: number?, key: string, value: any) -> (),
}

export type Use = {
    fighter: Fighter,
    slot: number,
    ability: Ability?,
    target: Fighter?,
    energy: number,
    cooldown: number,
    cast_seconds: number,
    reason: Refusal?,
}
export type UseChanges = { target: Fighter?, energy: number?, cooldown: number?, cast_seconds: number? }
export type Effect = {
    number: number,
    fighter: Fighter,
    kind: string,
    source: Fighter?,
    ability: Ability?,
    strength: number,
    stacks: number,
    is_harmful: boolean,
    ends_at: number,
    reason: ("expired" | "used_up" | "dispelled" | "cleared")?,
}
export type Zone = { id: number, name: string, location: vector, radius: number, height: number, side: number? }
export type ZoneOptions = { radius: number?, height: number?, side: number? }
export type Carriable = { id: number, name: string, location: vector, home: vector, is_home: boolean, side: number?, carrier: Fighter? }
export type CarryTerms = { side: number?, radius: number?, slow: number?, return_seconds: number?, away_seconds: number? }
export type Hit = { source: Fighter?, victim: Fighter, ability: Ability?, amount: number, absorbed: number }
export type Death = Hit & { attackers: { { fighter: Fighter, damage: number } } }
export type Projectile = { id: number, location: vector, source: Fighter?, target: Fighter?, ability: Ability }
export type Pickup = { id: number, kind: string, location: vector }
export type Marker = { name: string, class: string, tag: string?, location: vector, yaw: number, properties: { [string]: any } }
export type Result = { side: number?, winners: { Fighter }, reason: string }

export type Viewers = "everyone" | "owner" | "loaded" | { team: number } | { Fighter }
export type SpawnOptions = {
    owner: Fighter?,
    visible_to: Viewers?,
    at: vector?,
    yaw: number?,
    pitch: number?,
    follows: (Fighter | Projectile | Pickup | Zone | Carriable)?,
}

export type Match = {
    id: number,
    map: string,
    has_geometry: boolean,
    class: string,
    mode: string?,
    phase: Phase,
    clock: number,
    seconds_open: number,
    seconds_live: number,
    is_reloading: boolean,
    round: number,
    is_fighting: boolean,
    result: Result?,
    sides: "teams" | "free_for_all" | "together",
    teams: number,
    arrivals: "at_once" | "next_round",
    state: Actor,
    data: { [any]: any },
    players: (self: Match) -> { Fighter },
    clients: (self: Match) -> { Fighter },
    monsters: (self: Match) -> { Fighter },
    fighter_of: (self: Match, actor: Actor) -> Fighter?,
    find_avatar: (self: Match, avatar_id: number) -> Fighter?,
    class_of: (self: Match, actor: Actor) -> string,
    default: (self: Match, actor: Actor, property: string) -> any,
    avatar_value: (self: Match, actor: Actor, property: string) -> any,
    is_bound: (self: Match, actor: Actor, property: string) -> boolean,
    call: (self: Match, actor: Actor, name: string, ...any) -> (),
    say: (self: Match, text: string) -> (),
    set_caption: (self: Match, text: string?, seconds: number?) -> (),
    rounds_won: (self: Match, side: number) -> number,
    score: (self: Match, side: number) -> number,
    set_score: (self: Match, side: number, score: number) -> (),
    end_round: (self: Match, winner: (number | Fighter)?, pause_seconds: number?, reason: string?) -> boolean,
    end_match: (self: Match, winner: (number | Fighter)?, reason: string?) -> boolean,
    markers: (self: Match, name_tag_or_class: string) -> { Marker },
    has_sight: (self: Match, from: vector, to: vector) -> boolean,
    floor: (self: Match, above: vector) -> vector?,
    path: (self: Match, from: vector, to: vector) -> { vector }?,
    find_location: (self: Match, distance: number?) -> vector,
    spawn_monster: (self: Match, name: string, at: vector) -> Fighter,
    spawn_pickup: (self: Match, kind: string, at: vector) -> Pickup,
    drop_item: (self: Match, item: string, at: vector, count: number?) -> Pickup,
    spawn_zone: (self: Match, name: string, at: vector, options: ZoneOptions?) -> Zone,
    zones: (self: Match) -> { Zone },
    fighters_in: (self: Match, zone: Zone) -> { Fighter },
    spawn_carriable: (self: Match, name: string, at: vector, terms: CarryTerms?) -> Carriable,
    carriables: (self: Match) -> { Carriable },
    send_home: (self: Match, carriable: Carriable) -> (),
    spawn: (self: Match, class: string, options: SpawnOptions?) -> Actor,
    placed: (self: Match, name_or_tag: string) -> { Actor },
    find: (self: Match, class: string) -> { Actor },
    exists: (self: Match, thing: any) -> boolean,
    destroy: (self: Match, thing: any) -> (),
    show: (self: Match, actor: Actor, to: Viewers?) -> (),
    hide: (self: Match, actor: Actor) -> (),
    teleport: (self: Match, thing: Fighter | Actor, to: vector, yaw: number?) -> (),
}

export type CallHandler = (player: Fighter, call: Call, actor: Actor, name: string) -> ()

export type On =
    ((event: "opened" | "time_up", handler: () -> ()) -> ())
    & ((event: "seated" | "joined" | "loaded" | "left" | "unseated" | "new_pawn" | "team_changed", handler: (player: Fighter) -> ()) -> ())
    & ((event: "respawned" | "changed" | "monster_spawned", handler: (fighter: Fighter) -> ()) -> ())
    & ((event: "chat", handler: (player: Fighter, text: string, to_team: boolean) -> ()) -> ())
    & ((event: "call", handler: CallHandler) -> ())
    & ((event: "phase", handler: (phase: Phase) -> ()) -> ())
    & ((event: "used" | "refused" | "cast_started" | "cast_finished" | "interrupted" | "landed", handler: (use: Use) -> ()) -> ())
    & ((event: "effect_started" | "effect_ended", handler: (effect: Effect) -> ()) -> ())
    & ((event: "entered" | "exited", handler: (fighter: Fighter, zone: Zone) -> ()) -> ())
    & ((event: "carriable_appeared" | "returned", handler: (carriable: Carriable) -> ()) -> ())
    & ((event: "taken" | "dropped", handler: (player: Fighter, carriable: Carriable) -> ()) -> ())
    & ((event: "scored", handler: (side: number, score: number) -> ()) -> ())
    & ((event: "launched", handler: (projectile: Projectile) -> ()) -> ())
    & ((event: "damaged" | "healed", handler: (hit: Hit) -> ()) -> ())
    & ((event: "died", handler: (death: Death) -> ()) -> ())
    & ((event: "deaths", handler: (deaths: { Death }) -> ()) -> ())
    & ((event: "pickup_appeared", handler: (pickup: Pickup) -> ()) -> ())
    & ((event: "picked_up", handler: (player: Fighter, pickup: Pickup) -> ()) -> ())
    & ((event: "character_loaded", handler: (player: Fighter) -> ()) -> ())
    & ((event: "answered", handler: (player: Fighter, answer: Answer) -> ()) -> ())
    & ((event: "round_started", handler: (round: number) -> ()) -> ())
    & ((event: "round_ended" | "ended", handler: (result: Result) -> ()) -> ())

export type Before =
    ((hook: "use", handler: (use: Use) -> ...(string | UseChanges)?) -> ())
    & ((hook: "damage", handler: (hit: Hit) -> ...number?) -> ())

export type Stat =
    "health" | "max_health" | "shield" | "pace" | "speed" | "is_alive" | "is_stunned" | "is_casting"
    | "energy" | "max_energy" | "is_rooted" | "is_silenced"
    | "side" | "team" | "score" | "kills" | "deaths"
    | "charges.fire" | "charges.water" | "charges.air" | "charges.nature"
export type RelayedEvent =
    "used" | "refused" | "cast_started" | "cast_finished" | "interrupted" | "landed"
    | "damaged" | "healed" | "died" | "respawned"
export type RelayOptions = { on: string?, to: string? }

export type Furyd = {
    on: On,
    before: Before,
    on_emit: <Arguments...>(event: string, handler: (Arguments...) -> ()) -> (),
    emit: (event: string, ...any) -> (),
    mirror: (actors: string, properties: { [string]: Stat }, options: { where_bound: boolean? }?) -> (),
    relay: (event: RelayedEvent, class_and_function: string, arguments: { any }?, options: RelayOptions?) -> (),
    follow: (kind: "monster" | "projectile" | "pickup" | "carriable", class: string, properties: { [string]: string }?) -> (),
    use_on_call: (class_and_function: string, parameters: { slot: string?, slot_index: string?, target: string? }) -> (),
    on_call: (class_and_function: string, handler: CallHandler) -> (),
    on_command: (prefix: string, handler: (player: Fighter, rest: string) -> ()) -> (),
    after: (seconds: number, handler: () -> ()) -> () -> (),
    every: (seconds: number, handler: () -> ()) -> () -> (),
    wait: (seconds: number) -> (),
    play: (class: string, mode: string) -> (),
    ability: (name: string, numbers: AbilityNumbers) -> (),
    find_ability: (name_or_id: string | number) -> Ability?,
    item: (name: string, numbers: ItemNumbers) -> (),
    limit_loadout: (name: string, limit: { most: number, costs: { [string]: number } }) -> (),
    setting: (name: string) -> any,
    lower: (text: string) -> string,
}

export type Game = {
    table: (name: string) -> { Row },
    row: (table: string, ...(number | string | boolean)) -> Row?,
    row_at: (table: string, position: number) -> Row?,
    row_count: (table: string) -> number,
    has_class: (name: string) -> boolean,
    is_a: (class: string, ancestor: string) -> boolean,
}

declare furyd: Furyd
declare match: Match
declare game: Game
