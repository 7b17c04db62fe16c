//! The same scripts do the same in every run, wherever their values lie in memory.

use crate::fight_support::*;

/// What `body` prints, which must be the same in several servers that are alive together.
#[track_caller]
fn printed_alike(body: &str) -> Vec<String> {
    let runs = [(); 6].map(|()| scene("", body).0);
    for run in &runs {
        assert_eq!(prints(run), prints(&runs[0]));
    }
    prints(&runs[0])
}

#[test]
fn no_text_shows_an_address() {
    printed_alike(
        r#"for _, value in { {}, print, function() end, match, furyd, game, a, a.pawn, select(2, pcall(match.spawn, match, "Nothing")) } do
            print(value, tostring(value), `{value}`, string.format("%*", value), ("%*"):format(value))
        end"#,
    );
}

#[test]
fn keys_are_gone_through_in_one_order() {
    let printed = printed_alike(
        r#"local set = { [a] = 1, [b] = 2, [a.pawn] = 3, [b.pawn] = 4, text = 5 }
        for id = 1, 9 do set[{ id = id }] = 10 + id end
        local seen = {}
        for _, value in set do table.insert(seen, value) end
        for _, value in pairs(set) do table.insert(seen, value) end
        for _, value in next, set do table.insert(seen, value) end
        table.foreach(set, function(_, value) table.insert(seen, value) end)
        local key, value = next(set)
        while key do table.insert(seen, value) key, value = next(set, key) end
        print(table.concat(seen, " "))"#,
    );
    assert_eq!(printed[0], ["5 1 2 3 4 11 12 13 14 15 16 17 18 19"; 5].join(" "));
}

#[test]
fn keys_that_have_no_order_are_refused_where_they_are_gone_through() {
    let script = "local set = { [{}] = 1, [{}] = 2 }\nfor _ in set do end";
    let errors = errors(&two_players(SPARRING, "", script).0);
    assert!(
        errors.concat().starts_with("test.luau:2: this table cannot be gone through"),
        "{errors:?}"
    );
}

#[test]
fn a_weak_table_does_not_show_when_garbage_is_collected() {
    scene(
        "",
        r#"local meta = {}
        local weak = setmetatable({}, meta)
        meta.__mode = "v"
        for index = 1, 200 do
            weak[index] = { index }
            local _ = table.create(10000, index)
            wait(0)
        end
        for index = 1, 200 do is(weak[index] ~= nil, true) end"#,
    );
}
