--!strict
-- Replaces the library functions that could run for long without taking a step, and those whose
-- results depend on addresses in memory. Returns the globals that take the place of Luau's own.

type AnyTable = { [any]: any }
type Helpers = {
    spend: (steps: number) -> (),
    sorted_keys: (items: AnyTable, former_key: any) -> { any },
    first_key: (items: AnyTable) -> any,
    has_own_iterator: (items: AnyTable) -> boolean,
    metatables: AnyTable,
    print: (...any) -> (),
}

local helpers: Helpers = ...
local string_library: any, table_library: any = string, table
local own_string: any, own_table: any = table.clone(string), table.clone(table)
local own_next: any, own_setmetatable: any, own_tostring = next, setmetatable, tostring

local MAX_SEARCH_WORK = 4000000
local ELEMENTS_PER_STEP = 256
local HAS_ADDRESS: { [string]: boolean } = { table = true, ["function"] = true, userdata = true }
local ADDRESS_DIGITS = 16

-- Time. Whatever calls back does so through a Luau function, as a call from C to C is no step.

for _, name in { "find", "match", "gmatch", "gsub", "split" } do
    local search = own_string[name]
    string_library[name] = function(text: any, pattern: any, ...: any): ...any
        if type(text) == "string" and type(pattern) == "string" and #text * #pattern > MAX_SEARCH_WORK then
            error(`string.{name}: the text and the pattern are too long together`, 2)
        end
        return search(text, pattern, ...)
    end
end

for _, name in { "insert", "remove", "maxn", "clear" } do
    local change = own_table[name]
    table_library[name] = function(items: any, ...: any): ...any
        local first = if name == "insert" or name == "remove" then ... else 1
        local is_appending = name == "insert" and select("#", ...) < 2
        if type(items) == "table" and type(first) == "number" and not is_appending then
            helpers.spend((rawlen(items) - math.max(first, 1)) / ELEMENTS_PER_STEP)
        end
        return change(items, ...)
    end
end

function table_library.move(source: any, first: number, last: number, ...: any): any
    if not (last - first <= MAX_SEARCH_WORK and last <= MAX_SEARCH_WORK and first >= -MAX_SEARCH_WORK) then
        error("table.move: the range is too long", 2)
    end
    helpers.spend((last - first) / ELEMENTS_PER_STEP)
    return own_table.move(source, first, last, ...)
end

function table_library.find(items: any, wanted: any, first: number?): number?
    local position = first or 1
    if type(wanted) ~= "table" or getmetatable(wanted) == nil then
        local found = own_table.find(items, wanted, first)
        helpers.spend(((found or rawlen(items)) - position) / ELEMENTS_PER_STEP)
        return found
    end
    -- Each comparison may call `__eq`.
    while rawget(items, position) ~= nil do
        if wanted == rawget(items, position) then
            return position
        end
        position += 1
    end
    return nil
end

local function is_less(a: any, b: any): boolean
    return a < b
end

function table_library.sort(items: any, goes_first: ((any, any) -> boolean)?)
    local compare = goes_first or is_less
    own_table.sort(items, function(a: any, b: any): boolean
        return compare(a, b)
    end)
end

function table_library.foreachi(items: any, visit: (number, any) -> any): any
    return own_table.foreachi(items, function(position: number, value: any): any
        return visit(position, value)
    end)
end

-- The order of keys. A list has one already.

local function is_list(items: any): boolean
    local length = rawlen(items)
    return own_next(items, if length > 0 then length else nil) == nil
end

-- The sorted keys of each table that `next` is going through, and the position of the latest.
type Walk = { keys: { any }, latest: number }

local walks: AnyTable = own_setmetatable({}, { __mode = "k" })

local function position_of(keys: { any }, wanted: any): number?
    for position, key in keys do
        if rawequal(key, wanted) then
            return position
        end
    end
    return nil
end

local function walk_at(items: any, key: any): Walk
    local walk: Walk? = walks[items]
    if walk and rawequal(walk.keys[walk.latest], key) then
        return walk
    end
    local keys = helpers.sorted_keys(items, key)
    local resumed: Walk = { keys = keys, latest = position_of(keys, key) or #keys }
    walks[items] = resumed
    return resumed
end

local function next_in_order(items: any, after: any): ...any
    if type(items) ~= "table" or (is_list(items) and (after == nil or rawget(items, after) ~= nil)) then
        return own_next(items, after)
    elseif after == nil then
        local first = helpers.first_key(items)
        walks[items] = nil
        return first, rawget(items, first)
    end
    local walk = walk_at(items, after)
    while walk.latest < #walk.keys do
        walk.latest += 1
        local key = walk.keys[walk.latest]
        if rawget(items, key) ~= nil then
            return key, rawget(items, key)
        end
    end
    walks[items] = nil
    return nil
end

local function iterator_of(items: any): ...any
    if is_list(items) then
        return own_next, items
    end
    local keys, position = helpers.sorted_keys(items, nil), 0
    return function(): ...any
        while position < #keys do
            position += 1
            local value = rawget(items, keys[position])
            if value ~= nil then
                return keys[position], value
            end
        end
        return nil
    end
end

-- Every `for … in` loop passes its values through this.
local function in_order(iterator: any, state: any, control: any): ...any
    if type(iterator) == "table" and (getmetatable(iterator) == nil or not helpers.has_own_iterator(iterator)) then
        return iterator_of(iterator)
    elseif iterator == next_in_order and type(state) == "table" and control == nil then
        return iterator_of(state)
    end
    return iterator, state, control
end

local function pairs_in_order(items: any): ...any
    if typeof(items) == "Row" then
        return items
    elseif type(items) ~= "table" then
        error(`invalid argument #1 to 'pairs' (table expected, got {typeof(items)})`, 2)
    end
    return next_in_order, items, nil
end

function table_library.foreach(items: any, visit: (any, any) -> any): any
    local iterator: any, state: any = iterator_of(items)
    for key, value in iterator, state do
        local result = visit(key, value)
        if result ~= nil then
            return result
        end
    end
    return nil
end

-- Addresses in texts. Each is replaced by a number that counts the values shown so far.

local serials: AnyTable = own_setmetatable({}, { __mode = "k" })
local last_serial = 0

local function to_text(value: any): string
    local text = own_tostring(value)
    if not HAS_ADDRESS[type(value)] or string.sub(text, -ADDRESS_DIGITS - 4, -ADDRESS_DIGITS - 1) ~= ": 0x" then
        return text
    end
    if not serials[value] then
        last_serial += 1
        serials[value] = last_serial
    end
    return string.sub(text, 1, -ADDRESS_DIGITS - 1) .. own_string.format("%016x", serials[value])
end

local function without_addresses(...: any): ...any
    local values = table.pack(...)
    for position = 1, values.n do
        if HAS_ADDRESS[type(values[position])] then
            values[position] = to_text(values[position])
        end
    end
    return table.unpack(values, 1, values.n)
end

-- A text in backticks comes here too.
function string_library.format(pattern: any, ...: any): string
    local text = own_string.format(pattern, ...)
    if own_string.find(text, ": 0x", 1, true) then
        return own_string.format(pattern, without_addresses(...))
    end
    return text
end

local function print_without_addresses(...: any)
    helpers.print(without_addresses(...))
end

-- The collector needs to know every metatable, any of which may come to have a `__mode`.
local function set_known_metatable(items: any, metatable: any): any
    if type(metatable) == "table" then
        helpers.metatables[metatable] = true
    end
    return own_setmetatable(items, metatable)
end

return {
    __in_order = in_order,
    next = next_in_order,
    pairs = pairs_in_order,
    print = print_without_addresses,
    setmetatable = set_known_metatable,
    tostring = to_text,
}
