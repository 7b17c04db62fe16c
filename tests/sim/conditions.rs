//! A property goes where its replication condition says, unless the profile says otherwise.

use furyd::harness::practice_game;

use crate::support::*;

/// What Wren and Pike each hold of Wren's `Score`, `Deaths`, `PlayerID` and `Title`, after all were set.
fn held(profile: &str) -> [[Option<f64>; 4]; 2] {
    let mut game = practice_game();
    game.classes.get_mut("Engine.PlayerReplicationInfo").unwrap().conditions = ron(
        r#"[(properties: ["Score"], to: Owner), (properties: ["deaths"], to: Others), (properties: ["PlayerID"], only_at_first: true)]"#,
    );
    game.classes.get_mut("GOGame.PracticeInfo").unwrap().conditions =
        ron(r#"[(properties: ["Title"], to: Owner)]"#);
    let sources = ron(&format!(
        r#"(config: (map: "Practice_Yard", mode: "PracticeGame"), profile: ({profile}))"#
    ));
    let mut net = Network::new(Sources { game: Some(game), ..sources }, 1).unwrap();
    let peers = [net.stander("?Name=Wren"), net.stander("?Name=Pike")];
    for (field, value) in
        [("Score", "7"), ("Deaths", "7"), ("PlayerID", "7"), ("Title", r#""Sir""#)]
    {
        net.tell(&format!(r#"Set(in_match: 1, target: (actor: PlayerInfo, seat: 1), field: "{field}", value: {value})"#)).unwrap();
    }
    peers.map(|peer| {
        let info = info(&net, peer, "Wren");
        [
            number(info, "Score"),
            number(info, "Deaths"),
            number(info, "PlayerID"),
            info.get("Title").map(|_| 7.0),
        ]
    })
}

#[test]
fn the_condition_is_the_default() {
    assert_eq!(
        held(""),
        [[Some(7.0), None, Some(1.0), Some(7.0)], [None, Some(7.0), Some(1.0), None]]
    );
}

#[test]
fn the_profile_wins() {
    assert_eq!(held("numbering: (follow_conditions: false)"), [[Some(7.0); 4]; 2]);
    let own = r#"more_fields: [(on: PlayerInfo, name: "Title", value: Fixed(""), to: Others)]"#;
    assert_eq!(held(own).map(|it| it[3]), [None, Some(7.0)]);
}
