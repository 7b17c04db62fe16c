//! A real script package, against the answers of another reader.

use super::*;

fn lower(names: &Value) -> Vec<String> {
    let mut names: Vec<_> =
        names.as_array().unwrap().iter().map(|it| it.as_str().unwrap().to_lowercase()).collect();
    names.sort();
    names
}

#[test]
#[ignore = "needs the shared samples"]
fn the_script_package_gives_its_answers() {
    let read = json(&Home::new(), &["script", &shared("samples/GameBotsUT3.u")]);
    let answers: Value = serde_json::from_slice(&sample("GameBotsUT3.u.json")).unwrap();
    assert_eq!(
        [&read["scripts"], &read["statements"], &read["failed"]],
        [&answers["scripts"]["total"], &answers["statements"], &json!([])]
    );
    let functions = read["functions"].as_array().unwrap();
    for answer in answers["functions"].as_array().unwrap() {
        let function = functions.iter().find(|it| it["name"] == answer["name"]).unwrap();
        for key in ["calls", "assigns"] {
            assert_eq!(lower(&function[key]), lower(&answer[key]), "{key} of {}", answer["name"]);
        }
    }
    let ([condition], answer) =
        (&read["replication"].as_array().unwrap()[..], &answers["replication"][0])
    else {
        panic!("{read}")
    };
    assert_eq!(
        [&condition["class"], &condition["condition"]],
        [&answer["class"], &answer["decoded"]]
    );
    assert_eq!(lower(&condition["properties"]), lower(&answer["properties"]));
    assert_eq!(
        (functions.len(), functions.iter().filter(|it| it["needs_goto"] == true).count()),
        (411, 0)
    );
}
