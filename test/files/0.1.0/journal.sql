PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE sobre_format (version INTEGER NOT NULL);
INSERT INTO sobre_format VALUES(1);
CREATE TABLE sobre_operations (
      serial INTEGER PRIMARY KEY AUTOINCREMENT, tool TEXT NOT NULL, id TEXT NOT NULL, state TEXT NOT NULL, holder TEXT NOT NULL,
      header TEXT NOT NULL, started_at BIGINT NOT NULL, updated_at BIGINT NOT NULL,
      UNIQUE (tool, id), UNIQUE (tool, serial));
INSERT INTO sobre_operations VALUES(1,'tidy','old','running','e60b3621-ba01-4fa0-b0a0-a94465de1f2f','{"uid":"8f3a27cd-caee-46e4-acaa-43a3a9b9625b","command":["tidy"],"input":{},"identity":"e1d4891597f8032d5b706ea34359895154cc78ec04cba50a820593725bd17bef","resources":[],"redacted":[]}',1799087049339,1799087049339);
CREATE TABLE sobre_pages (
      operation BIGINT NOT NULL, number INTEGER NOT NULL, entries TEXT NOT NULL, PRIMARY KEY (operation, number));
INSERT INTO sobre_pages VALUES(1,0,'[["plan",{"digest":"12db24afd2157a65be9400bd410643bd","destructive":false}]]');
INSERT INTO sobre_pages VALUES(1,1,'[["groups",[[{"kind":"write","path":"replaced","content":{"text":"new"},"newFolders":0,"mode":33188,"replaces":{"content":{"text":"old"},"mode":33188,"mtimeMs":1000000000000}}],[{"kind":"delete","path":"deleted","size":3,"mtimeMs":1000000000000}],[{"kind":"deduplicate","path":"duplicate","twin":"twin","size":3,"mtimeMs":1000000000000,"mode":33188,"twinMtimeMs":1000000000000}],[{"kind":"move","from":"moved","to":"folder/moved","size":3,"mtimeMs":1000000000000,"newFolders":1}],[{"kind":"write","path":"written","content":{"text":"new"},"newFolders":0}]]]]');
INSERT INTO sobre_pages VALUES(1,2,'[["intent",[0,1,2,3,4]]]');
INSERT INTO sobre_pages VALUES(1,3,'[["step",0,{"done":true}]]');
INSERT INTO sobre_pages VALUES(1,4,'[["step",1,{"done":true,"outcome":{"mtimeMs":1000000000000,"kept":"STATE_FOLDER/vaults/8f3a27cd-caee-46e4-acaa-43a3a9b9625b/8f3a27cd-caee-46e4-acaa-43a3a9b9625b-0-2"}}]]');
INSERT INTO sobre_pages VALUES(1,5,'[["step",2,{"done":true}]]');
CREATE TABLE sobre_resources (digest TEXT PRIMARY KEY, holder TEXT NOT NULL);
CREATE TABLE sobre_counters (tool TEXT PRIMARY KEY, last BIGINT NOT NULL);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('sobre_operations',1);
CREATE INDEX sobre_running ON sobre_operations (tool, serial) WHERE state = 'running';
COMMIT;
