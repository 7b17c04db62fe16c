--!strict
-- Bounds the library functions that could run for long without taking a step.

local MAX_WORK = 4000000

local function limit_search(name: string)
    local search = (string :: any)[name]
    ;(string :: any)[name] = function(text: any, pattern: any, ...: any): ...any
        if type(text) == "string" and type(pattern) == "string" and #text * #pattern > MAX_WORK then
            error(`string.{name}: the text and the pattern are too long together`, 2)
        end
        return search(text, pattern, ...)
    end
end

for _, name in { "find", "match", "gmatch", "gsub", "split" } do
    limit_search(name)
end

local move, sort = table.move, table.sort

;(table :: any).move = function(source: { any }, first: number, last: number, ...: any): { any }
    if not (last - first <= MAX_WORK and last <= MAX_WORK and first >= -MAX_WORK) then
        error("table.move: the range is too long", 2)
    end
    return move(source, first, last, ...)
end

local function is_less(a: any, b: any): boolean
    return a < b
end

;(table :: any).sort = function(items: { any }, goes_first: ((any, any) -> boolean)?)
    local compare = goes_first or is_less
    -- A comparison in Luau counts as steps, and one of the library's does not.
    sort(items, function(a: any, b: any): boolean
        return compare(a, b)
    end)
end
