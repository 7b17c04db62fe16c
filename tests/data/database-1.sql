-- Rows as format 1 holds them. They must open in every later release, so change none.
-- Both hashes are of the secret "abc".
PRAGMA application_id = 0x66757279;
PRAGMA user_version = 1;
INSERT INTO members VALUES (1, 'Wren', 'wren', 1767225600, 1000000, 1, 1, 2, 0), (2, 'Pike', 'plke', 1767225600, 1000001, 1, 0, 0, 2);
INSERT INTO sign_ins VALUES (1, x'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad', 1, 'browser', 1767225600);
INSERT INTO invitations VALUES (x'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad', 1, unixepoch() + 600);
INSERT INTO characters VALUES
    (1000000, 1, 'Wren', 'wren', '{"revision":7,"look":"Guard","hotbar":["Jab","","Chill"],"bag":{"3":{"item":"Potion","count":4}},"equipment":{"weapon":"Cleaver"}}'),
    (1000001, 2, 'Pike', 'plke', '{"revision":1,"look":null,"hotbar":null,"bag":{},"equipment":{}}');
UPDATE last_avatar SET id = 1000001;
INSERT INTO parties VALUES (1, '{"members":[1,2],"code":"c0de","choice":{"arena":null,"opponents":"party"}}');
INSERT INTO reservations VALUES (4, '{"guests":[
    {"reservation":{"avatar_id":1000000,"name":"Wren","team":0,"group":null,"spawn_point":null,"session_key":"0123456789abcdef"},"claim":"Restored"},
    {"reservation":{"avatar_id":1000001,"name":"Pike","team":1,"group":null,"spawn_point":null,"session_key":"fedcba9876543210"},"claim":"Restored"}],
    "placement":{"in_match":null,"map":"Practice_Yard","mode":"GOGame.PracticeElimination","seats":2},
    "private":{"fill_to":2,"is_played_once":true}}', unixepoch());
INSERT INTO results VALUES (1, 1767225600, 'Practice_Yard', 'elimination', 41, 0, 'two rounds');
INSERT INTO result_players VALUES (1, 0, 1, 'Wren', 0, 0, 1, 0, 2, 2, 0), (1, 1, 2, 'Pike', 1, 0, 0, 0, 0, 0, 2);
