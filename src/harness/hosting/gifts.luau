--!strict
-- Keeps bags changing, and prints each revision that a player is told of.

furyd.every(3, function()
    for _, player in match:players() do
        if player.character and math.random() < 0.5 then
            player:give("Potion")
        elseif player.character then
            player:use_item(nil, 1)
        end
    end
end)

furyd.on("answered", function(player: Fighter, answer: Answer)
    if answer.result == "ok" and player.character then
        print(player.character.revision, player.name)
    end
end)
