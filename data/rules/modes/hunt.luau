--!strict
-- The hunt: all players together against waves of monsters. The fallen return once a wave is
-- beaten. If all fall, or time runs out, the monsters win.

local WAVES: { { string } } = furyd.setting("hunt.waves")
local PAUSE_SECONDS: number = furyd.setting("hunt.pause_seconds")
local DISTANCE: number = furyd.setting("hunt.distance")
local KILL_POINTS: number = furyd.setting("hunt.kill_points")

local PLAYERS, MONSTERS = 0, -1

match.sides = "together"

local function is_any_alive(fighters: { Fighter }): boolean
    for _, fighter in fighters do
        if fighter.is_in_play and fighter.is_alive then
            return true
        end
    end
    return false
end

local function send_wave()
    local wave = match.data.wave + 1
    match.data.wave, match.data.next_wave_at = wave, nil
    for _, name in WAVES[wave] or {} do
        match:spawn_monster(name, match:find_place(DISTANCE))
    end
    match:say(`Wave {wave} of {#WAVES}.`)
end

local function judge()
    if not match.is_fighting then
        return
    elseif not is_any_alive(match:players()) then
        match:end_match(MONSTERS, `all fell in wave {match.data.wave}`)
    elseif is_any_alive(match:monsters()) or match.data.next_wave_at then
        return
    elseif match.data.wave >= #WAVES then
        match:end_match(PLAYERS, `{#WAVES} waves beaten`)
    else
        -- A time and not a wait, so that it outlasts a reload.
        match.data.next_wave_at = match.time + PAUSE_SECONDS
        for _, player in match:players() do
            if not player.is_alive then
                player:respawn()
            end
        end
    end
end

furyd.on("round_started", function()
    match.data.wave = 0
    send_wave()
end)

furyd.on("died", function(death: Death)
    local killer = death.source
    if killer and death.victim.kind == "monster" then
        killer.score += math.round(KILL_POINTS)
    end
    judge()
end)

furyd.every(1, function()
    if match.is_fighting and match.time >= (match.data.next_wave_at or math.huge) then
        send_wave()
    end
    judge()
end)

furyd.on("time_up", function()
    match:end_match(MONSTERS, "time is up")
end)
