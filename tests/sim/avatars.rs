//! The avatar store sets any replicated field by name.

use crate::support::*;

const STORE: &str = r#"
    config: (reservations: [(avatar_id: 7, session_key: "k")]),
    avatars: (
        everyone: (pawn: {"Weapon": "STICK", "Health": 80}),
        avatars: {7: (
            name: "Heron",
            pawn: {
                "Weapon": "UAR",
                "Outfit": {"Face": 3, "Clothes": [1, 2], "bTall": true},
                "Abilities": [10, 0, 30],
                "GroundSpeed": 2000,
            },
            player_info: {"Title": "Żuraw", "Score": 2.5},
        )},
    )"#;

#[test]
fn numbers_strings_enums_structs_and_arrays_reach_owner_and_others() {
    let mut net = host_with(STORE);
    net.conditions = LinkConditions::lossy(0.3);
    let peers = [net.stander("?SessionKey=k"), net.stander("?Name=Plain")];
    net.wait(8.0);
    let clothes = Value::List([1, 2, 0, 0, 0, 0, 0].map(Value::Int).into());
    let outfit = Value::List(vec![Value::Int(3), Value::Int(0), clothes, Value::Bool(true)]);
    for peer in peers {
        let (heron, info) = (pawn(&net, peer, "Heron").unwrap(), info(&net, peer, "Heron"));
        assert_eq!(heron.get("Outfit"), Some(&outfit));
        assert_eq!(["Weapon", "Health"].map(|it| number(heron, it)), [Some(1.0), Some(80.0)]);
        let abilities = [0, 1, 2, 3].map(|it| heron.element("Abilities", it).map(Value::number));
        assert_eq!(abilities, [Some(10.0), Some(0.0), Some(30.0), None]);
        assert_eq!(
            (info.get("Title").unwrap().text(), number(info, "Score")),
            ("Żuraw", Some(2.5))
        );
        assert_eq!(number(pawn(&net, peer, "Plain").unwrap(), "Weapon"), Some(2.0));
    }
}

#[test]
fn moves_are_judged_by_the_avatars_own_ground_speed() {
    let mut net = host_with(STORE);
    let peers = [net.stander("?SessionKey=k"), net.stander("")];
    peers
        .into_iter()
        .for_each(|peer| net[peer].movement.location = Some(Vec3::new(0.0, 5000.0, 30.0)));
    net.wait(0.5);
    assert_eq!(peers.map(|peer| net[peer].movement.corrections > 0), [false, true]);
}

#[test]
fn a_mistake_in_the_store_stops_the_start() {
    for (field, due) in [
        (r#""Wepon": 1"#, "did you mean Weapon"),
        (r#""Weapon": "AXE""#, "UNSET, UAR, STICK"),
        (r#""Outfit": {"Fase": 1}"#, "did you mean Face"),
        (r#""Abilities": [1, 2, 3, 4, 5]"#, "at most 4"),
        (r#""Health": "full""#, "does not fit"),
    ] {
        let error = setup_error(&format!("avatars: (everyone: (pawn: {{{field}}}))"));
        assert!(error.contains(due), "{error}");
    }
}
