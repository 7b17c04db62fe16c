--!strict
-- Carries out the uses of the script API that stand in the first player's Title, one a line:
--
--   match : spawn_monster Prowler <0,0,0>     a method; its result is $1, and the one before it $2
--   furyd . after 0.5 fn                      a function; fn carries out the next line when called
--   p1 = score 5                              sets a field
--   pawn ? Health                             reads one
--
-- A value is a number, a vector, a name in `roots`, { key value … }, [ value … ], text*count, or else text.

local MOST_LINES = 6
local MOST_RESULTS = 9
local LONGEST_TEXT = 70000

local results: { any } = {}
local first_player: Fighter? = nil

local function player(): Fighter
    return first_player :: Fighter
end

local roots: { [string]: () -> any } = {
    ["nil"] = function() return nil end,
    ["true"] = function() return true end,
    ["false"] = function() return false end,
    match = function() return match end,
    furyd = function() return furyd end,
    game = function() return game end,
    p1 = player,
    p2 = function() return match:players()[2] end,
    bot = function() return match:players()[3] end,
    monster = function() return match:monsters()[1] end,
    pawn = function() return player().pawn end,
    info = function() return player().info end,
    controller = function() return player().controller end,
    cycle = function()
        local holder: { any } = {}
        holder[1] = holder
        return holder
    end,
}

local function keep(value: any)
    if value ~= nil then
        table.insert(results, 1, value)
        results[MOST_RESULTS + 1] = nil
    end
end

local run_line: (line: string?, next_line: string?) -> ()

local function read_value(word: string, next_word: () -> string?, next_line: string?): any
    if roots[word] then
        return roots[word]()
    elseif word == "fn" then
        return function(...: any)
            keep((...))
            run_line(next_line)
        end
    elseif word == "{" or word == "[" then
        local items: any = {}
        for item in next_word do
            if item == "}" or item == "]" then
                break
            elseif word == "{" then
                items[tonumber(item) or item] = read_value(next_word() or "", next_word, next_line)
            else
                table.insert(items, (read_value(item, next_word, next_line)))
            end
        end
        return items
    end
    local x, y, z = word:match("^<([^,]*),([^,]*),([^,]*)>$")
    local text, count = word:match("^(.)%*(%d+)$")
    if x and y and z then
        return vector.create(tonumber(x) or 0, tonumber(y) or 0, tonumber(z) or 0)
    elseif text and count then
        return text:rep(math.min(tonumber(count) or 0, LONGEST_TEXT))
    end
    return if word:sub(1, 1) == "$" then results[tonumber(word:sub(2)) or 1] else tonumber(word) or word
end

local function use_api(line: string, next_line: string?)
    local next_word = line:gmatch("%S+") :: () -> string?
    local object = read_value(next_word() or "", next_word, next_line)
    local operator, name = next_word(), next_word()
    local arguments, count = {}, 0
    for word in next_word do
        count += 1
        arguments[count] = read_value(word, next_word, next_line)
    end
    if operator == ":" then
        keep((object[name](object, table.unpack(arguments, 1, count))))
    elseif operator == "." then
        keep((object[name](table.unpack(arguments, 1, count))))
    elseif operator == "=" then
        object[name] = arguments[1]
    else
        keep(if name then object[tonumber(name) or name] else tostring(object))
    end
end

function run_line(line: string?, next_line: string?)
    if line then
        local is_ok, problem = pcall(use_api, line, next_line)
        print(if is_ok then "ok" else problem)
    end
end

furyd.on("seated", function(seated: Fighter)
    first_player = first_player or seated
end)

furyd.every(0, function()
    local info = first_player and player().info
    if info and info.Title ~= "" then
        local lines = info.Title:split("\n")
        info.Title = ""
        for number = 1, math.min(#lines, MOST_LINES) do
            run_line(lines[number], lines[number + 1])
        end
    end
end)
