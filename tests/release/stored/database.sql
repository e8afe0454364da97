BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE events (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run TEXT NOT NULL, 
	time DOUBLE NOT NULL, 
	kind TEXT NOT NULL, 
	task INTEGER, 
	data TEXT NOT NULL, 
	FOREIGN KEY(run) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "events" VALUES(1,'r-5b716bcba2',1.74099240229876589774e+09,'Started',NULL,'{"run": "r-5b716bcba2", "objective": "What is the total amount in sales.csv?", "workspace": "/ROOT/workspaces/table", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(2,'r-5b716bcba2',1.74099240232062029841e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "What is the total amount in sales.csv?", "status": "queued"}]}');
INSERT INTO "events" VALUES(3,'r-5b716bcba2',1.74099240232876014715e+09,'TaskStarted',1,'{"task": 1, "text": "What is the total amount in sales.csv?"}');
INSERT INTO "events" VALUES(4,'r-5b716bcba2',1.7409924147157897949e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/table-total": 1.0, "starter/table-sum-of-kind": 0.91, "starter/table-product": 0.86, "starter/table-total-in-month": 0.76, "starter/table-show-groups": 0.77, "starter/sheet-total": 0.93}}');
INSERT INTO "events" VALUES(5,'r-5b716bcba2',1.74099241479494547843e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 320, "completion_tokens": 30, "seconds": 0.00450149599987526}');
INSERT INTO "events" VALUES(6,'r-5b716bcba2',1.74099241591413903236e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "print(read_table(\"sales.csv\")[\"amount\"].sum())", "output": "42\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(7,'r-5b716bcba2',1.7409924169077837467e+09,'Attempted',1,'{"task": 1, "number": 2, "source": "draft", "code": "print(read_table(\"sales.csv\")[\"amount\"].sum())", "output": "42\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(8,'r-5b716bcba2',1.74099241691786909107e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "42", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(9,'r-5b716bcba2',1.74099241691799688338e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "What is the total amount in sales.csv?", "status": "done"}]}');
INSERT INTO "events" VALUES(10,'r-5b716bcba2',1.74099241707972812653e+09,'Ended',NULL,'{"status": "done", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(11,'r-df8ab35c62',1.74099241712206697458e+09,'Started',NULL,'{"run": "r-df8ab35c62", "objective": "What is the total amount in sales.csv?", "workspace": "/ROOT/workspaces/table", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(12,'r-df8ab35c62',1.7409924181198577881e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "replay", "code": "print(read_table(\"sales.csv\")[\"amount\"].sum())", "output": "42\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(13,'r-df8ab35c62',1.7409924181267445088e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "42", "reason": "replay of a confirmed program"}');
INSERT INTO "events" VALUES(14,'r-df8ab35c62',1.74099241812690067295e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "What is the total amount in sales.csv?", "status": "done"}]}');
INSERT INTO "events" VALUES(15,'r-df8ab35c62',1.74099241813348054892e+09,'Ended',NULL,'{"status": "done", "reason": "replay of a confirmed program"}');
INSERT INTO "events" VALUES(16,'r-b19597128c',1.74099241819527363779e+09,'Started',NULL,'{"run": "r-b19597128c", "objective": "How many lines have the files in logs in all?", "workspace": "/ROOT/workspaces/folder", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(17,'r-b19597128c',1.74099241820399808881e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "How many lines have the files in logs in all?", "status": "queued"}]}');
INSERT INTO "events" VALUES(18,'r-b19597128c',1.7409924182073390484e+09,'TaskStarted',1,'{"task": 1, "text": "How many lines have the files in logs in all?"}');
INSERT INTO "events" VALUES(19,'r-b19597128c',1.74099241923558449747e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/folder-line-total": 0.9, "starter/folder-most-lines": 0.76, "starter/folder-count": 0.86, "starter/folder-word-total": 0.75, "starter/tables-total": 0.68, "starter/folder-count-large": 0.67}}');
INSERT INTO "events" VALUES(20,'r-b19597128c',1.74099241924840116499e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 286, "completion_tokens": 38, "seconds": 0.004940237000027992}');
INSERT INTO "events" VALUES(21,'r-b19597128c',1.74099241950312733648e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "print(sum(len(read_lines(path)) for path in list_files(\"logs\")))", "output": "3\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(22,'r-b19597128c',1.74099241983609485627e+09,'Attempted',1,'{"task": 1, "number": 2, "source": "draft", "code": "print(sum(len(read_lines(path)) for path in list_files(\"logs\")))", "output": "3\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(23,'r-b19597128c',1.74099241984074902533e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "3", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(24,'r-b19597128c',1.74099241984086489671e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "How many lines have the files in logs in all?", "status": "done"}]}');
INSERT INTO "events" VALUES(25,'r-b19597128c',1.7409924199799616337e+09,'Ended',NULL,'{"status": "done", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(26,'r-4af27c4f97',1.74099242000324630737e+09,'Started',NULL,'{"run": "r-4af27c4f97", "objective": "Rename the .jpeg files in photos to .jpg", "workspace": "/ROOT/workspaces/rename", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(27,'r-4af27c4f97',1.7409924200124957561e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Rename the .jpeg files in photos to .jpg", "status": "queued"}]}');
INSERT INTO "events" VALUES(28,'r-4af27c4f97',1.7409924200154616833e+09,'TaskStarted',1,'{"task": 1, "text": "Rename the .jpeg files in photos to .jpg"}');
INSERT INTO "events" VALUES(29,'r-4af27c4f97',1.7409924205625367165e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/folder-rename-prefix": 0.56, "starter/folder-rename-suffix": 0.46, "starter/image-convert-folder": 0.61, "starter/folder-tidy-names": 0.42, "starter/folder-by-suffix": 0.44, "starter/folder-delete": 0.23}}');
INSERT INTO "events" VALUES(30,'r-4af27c4f97',1.74099242058371210094e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 311, "completion_tokens": 54, "seconds": 0.006511487999887322}');
INSERT INTO "events" VALUES(31,'r-4af27c4f97',1.74099242095345401763e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "import os\nfor path in list_files(\"photos\", \"*.jpeg\"):\n    os.rename(path, str(path)[:-4] + \"jpg\")", "output": "", "error": "", "changed_files": ["photos/a.jpeg", "photos/a.jpg", "photos/b.jpeg", "photos/b.jpg"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(32,'r-4af27c4f97',1.74099242131872892374e+09,'Attempted',1,'{"task": 1, "number": 2, "source": "draft", "code": "import os\nfor path in list_files(\"photos\", \"*.jpeg\"):\n    os.rename(path, str(path)[:-4] + \"jpg\")", "output": "", "error": "", "changed_files": ["photos/a.jpeg", "photos/a.jpg", "photos/b.jpeg", "photos/b.jpg"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(33,'r-4af27c4f97',1.74099242132811260225e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(34,'r-4af27c4f97',1.74099242132823371891e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Rename the .jpeg files in photos to .jpg", "status": "done"}]}');
INSERT INTO "events" VALUES(35,'r-4af27c4f97',1.74099242157522249218e+09,'Ended',NULL,'{"status": "done", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(36,'r-98df39ab27',1.74099242161243629454e+09,'Started',NULL,'{"run": "r-98df39ab27", "objective": "Delete the .tmp files in cache", "workspace": "/ROOT/workspaces/deletion", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(37,'r-98df39ab27',1.74099242163216209409e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Delete the .tmp files in cache", "status": "queued"}]}');
INSERT INTO "events" VALUES(38,'r-98df39ab27',1.74099242163978338237e+09,'TaskStarted',1,'{"task": 1, "text": "Delete the .tmp files in cache"}');
INSERT INTO "events" VALUES(39,'r-98df39ab27',1.74099242207355380061e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/folder-delete": 0.48, "starter/folder-delete-and-count": 0.52, "starter/folder-rename-suffix": 0.37, "starter/folder-rename-prefix": 0.36, "starter/folder-by-suffix": 0.32, "learned/rename-the-jpeg-files-in-photos-to-jpg-0add37": 0.31}}');
INSERT INTO "events" VALUES(40,'r-98df39ab27',1.7409924220821819305e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 291, "completion_tokens": 42, "seconds": 0.0031336249999185384}');
INSERT INTO "events" VALUES(41,'r-98df39ab27',1.74099242230677223207e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "import os\nfor path in list_files(\"cache\", \"*.tmp\"):\n    os.remove(path)", "output": "", "error": "", "changed_files": ["cache/a.tmp", "cache/b.tmp"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(42,'r-98df39ab27',1.74099242254467058183e+09,'Attempted',1,'{"task": 1, "number": 2, "source": "draft", "code": "import os\nfor path in list_files(\"cache\", \"*.tmp\"):\n    os.remove(path)", "output": "", "error": "", "changed_files": ["cache/a.tmp", "cache/b.tmp"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(43,'r-98df39ab27',1.74099242255372762674e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(44,'r-98df39ab27',1.74099242255385088917e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Delete the .tmp files in cache", "status": "done"}]}');
INSERT INTO "events" VALUES(45,'r-98df39ab27',1.74099242277780604359e+09,'Ended',NULL,'{"status": "done", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(46,'r-05192afa6c',1.74099242281711196899e+09,'Started',NULL,'{"run": "r-05192afa6c", "objective": "What is the total weight in crates.json?", "workspace": "/ROOT/workspaces/versions", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(47,'r-05192afa6c',1.74099242282872867584e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "What is the total weight in crates.json?", "status": "queued"}]}');
INSERT INTO "events" VALUES(48,'r-05192afa6c',1.7409924228325674534e+09,'TaskStarted',1,'{"task": 1, "text": "What is the total weight in crates.json?"}');
INSERT INTO "events" VALUES(49,'r-05192afa6c',1.7409924232432689667e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/json-total": 0.99, "starter/json-total-where": 0.91, "starter/json-nested-total": 0.87, "starter/json-top-group": 0.81, "starter/json-distinct": 0.82, "starter/json-list-average": 0.8}}');
INSERT INTO "events" VALUES(50,'r-05192afa6c',1.74099242324888229364e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 327, "completion_tokens": 36, "seconds": 0.0003148490000057791}');
INSERT INTO "events" VALUES(51,'r-05192afa6c',1.7409924235530381203e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "print(sum(row[\"weight\"] for row in read_json(\"crates.json\")))", "output": "5\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(52,'r-05192afa6c',1.74099242374188613886e+09,'Attempted',1,'{"task": 1, "number": 2, "source": "draft", "code": "print(sum(row[\"weight\"] for row in read_json(\"crates.json\")))", "output": "5\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(53,'r-05192afa6c',1.74099242374744582178e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "5", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(54,'r-05192afa6c',1.74099242374757337569e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "What is the total weight in crates.json?", "status": "done"}]}');
INSERT INTO "events" VALUES(55,'r-05192afa6c',1.74099242386852908134e+09,'Ended',NULL,'{"status": "done", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(56,'r-a91c0a521e',1.7409924238888258934e+09,'Started',NULL,'{"run": "r-a91c0a521e", "objective": "What is the total weight in crates.json?", "workspace": "/ROOT/workspaces/versions", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(57,'r-a91c0a521e',1.74099242392389774326e+09,'Notice',NULL,'{"text": "The stored program (version 1) does not apply: crates.json has changed shape."}');
INSERT INTO "events" VALUES(58,'r-a91c0a521e',1.74099242393607020378e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "What is the total weight in crates.json?", "status": "queued"}]}');
INSERT INTO "events" VALUES(59,'r-a91c0a521e',1.74099242394615030286e+09,'TaskStarted',1,'{"task": 1, "text": "What is the total weight in crates.json?"}');
INSERT INTO "events" VALUES(60,'r-a91c0a521e',1.74099242428739738467e+09,'Recalled',1,'{"task": 1, "similarities": {"learned/what-is-the-total-weight-in-crates-json-aed63f": 1.0, "starter/json-total": 0.99, "starter/json-inner-product": 0.88, "starter/json-total-where": 0.91, "starter/json-look-up": 0.84, "starter/json-inner-total": 0.78}}');
INSERT INTO "events" VALUES(61,'r-a91c0a521e',1.74099242429341506959e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 314, "completion_tokens": 42, "seconds": 0.00042651899980228336}');
INSERT INTO "events" VALUES(62,'r-a91c0a521e',1.74099242468034029005e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "print(sum(row[\"weight\"] for row in read_json(\"crates.json\")[\"crates\"]))", "output": "9\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(63,'r-a91c0a521e',1.74099242490509057042e+09,'Attempted',1,'{"task": 1, "number": 2, "source": "draft", "code": "print(sum(row[\"weight\"] for row in read_json(\"crates.json\")[\"crates\"]))", "output": "9\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(64,'r-a91c0a521e',1.74099242491468286517e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "9", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(65,'r-a91c0a521e',1.74099242491502308842e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "What is the total weight in crates.json?", "status": "done"}]}');
INSERT INTO "events" VALUES(66,'r-a91c0a521e',1.74099242494012117384e+09,'Ended',NULL,'{"status": "done", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(67,'r-831df7aa5d',1.74099242498422718044e+09,'Started',NULL,'{"run": "r-831df7aa5d", "objective": "Sort names.txt into sorted.txt", "workspace": "/ROOT/workspaces/checked", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(68,'r-831df7aa5d',1.74099242499519276617e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Sort names.txt into sorted.txt", "status": "queued"}]}');
INSERT INTO "events" VALUES(69,'r-831df7aa5d',1740992425.00048,'TaskStarted',1,'{"task": 1, "text": "Sort names.txt into sorted.txt"}');
INSERT INTO "events" VALUES(70,'r-831df7aa5d',1.74099243287308645244e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/text-sort": 0.9, "starter/text-common-lines": 0.75, "starter/text-unique-sorted": 0.62, "starter/numbers-sort": 0.58, "starter/file-rename": 0.56, "starter/text-unique-in-order": 0.64}}');
INSERT INTO "events" VALUES(71,'r-831df7aa5d',1.74099243288174366952e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 1, "prompt_tokens": 128, "completion_tokens": 18, "seconds": 0.0019514729999627889}');
INSERT INTO "events" VALUES(72,'r-831df7aa5d',1.74099243336185717577e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "write_lines(\"sorted.txt\", sorted(read_lines(\"names.txt\")))", "output": "", "error": "", "changed_files": ["sorted.txt"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(73,'r-831df7aa5d',1.74099243336954879763e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "", "reason": "the check passed"}');
INSERT INTO "events" VALUES(74,'r-831df7aa5d',1.74099243336967039112e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Sort names.txt into sorted.txt", "status": "done"}]}');
INSERT INTO "events" VALUES(75,'r-831df7aa5d',1.74099243358687210086e+09,'Ended',NULL,'{"status": "done", "reason": "the check passed"}');
INSERT INTO "events" VALUES(76,'r-2a0b44c7d5',1.74099243362391829488e+09,'Started',NULL,'{"run": "r-2a0b44c7d5", "objective": "Tidy up this folder", "workspace": "/ROOT/workspaces/applied", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(77,'r-2a0b44c7d5',1.74099243364416384699e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Tidy up this folder", "status": "queued"}]}');
INSERT INTO "events" VALUES(78,'r-2a0b44c7d5',1.74099243364961743353e+09,'TaskStarted',1,'{"task": 1, "text": "Tidy up this folder"}');
INSERT INTO "events" VALUES(79,'r-2a0b44c7d5',1.74099243417121267319e+09,'Recalled',1,'{"task": 1, "similarities": {"learned/delete-the-tmp-files-in-cache-01dc5c": 0.51, "starter/zip-folder": 0.53, "starter/image-convert-folder": 0.29, "starter/folder-tidy-names": 0.43, "starter/folder-by-suffix": 0.39, "starter/folder-rename-prefix": 0.39}}');
INSERT INTO "events" VALUES(80,'r-2a0b44c7d5',1.74099243417931556698e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 1, "prompt_tokens": 130, "completion_tokens": 46, "seconds": 0.004258029999846258}');
INSERT INTO "events" VALUES(81,'r-2a0b44c7d5',1.74099243464217519764e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "import os\nappend_line(\"diary.txt\", \"tidied\")\nwrite_text(\"plan.txt\", \"new plan\\n\")\nos.remove(\"scrap.txt\")\nos.makedirs(\"archive\")\nos.rename(\"letter.txt\", \"archive/letter.txt\")", "output": "", "error": "", "changed_files": ["archive/letter.txt", "diary.txt", "letter.txt", "plan.txt", "scrap.txt"], "refuted": "", "doubts": ["The task does not say \"diary.txt\", so the program must not use it."]}');
INSERT INTO "events" VALUES(82,'r-2a0b44c7d5',1.74099243465034961698e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "", "reason": "the check passed"}');
INSERT INTO "events" VALUES(83,'r-2a0b44c7d5',1.7409924346505024433e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Tidy up this folder", "status": "done"}]}');
INSERT INTO "events" VALUES(84,'r-2a0b44c7d5',1.74099243482611680034e+09,'Ended',NULL,'{"status": "done", "reason": "the check passed"}');
INSERT INTO "events" VALUES(85,'r-4afba69e44',1.74099243487291264532e+09,'Started',NULL,'{"run": "r-4afba69e44", "objective": "Tidy up this folder", "workspace": "/ROOT/workspaces/undone", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(86,'r-4afba69e44',1.74099243488548970221e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Tidy up this folder", "status": "queued"}]}');
INSERT INTO "events" VALUES(87,'r-4afba69e44',1.74099243490022540089e+09,'TaskStarted',1,'{"task": 1, "text": "Tidy up this folder"}');
INSERT INTO "events" VALUES(88,'r-4afba69e44',1.74099243518891310692e+09,'Recalled',1,'{"task": 1, "similarities": {"learned/tidy-up-this-folder-edc978": 1.0, "learned/delete-the-tmp-files-in-cache-01dc5c": 0.51, "starter/zip-folder": 0.53, "starter/image-convert-folder": 0.29, "starter/folder-tidy-names": 0.43, "starter/folder-by-suffix": 0.39}}');
INSERT INTO "events" VALUES(89,'r-4afba69e44',1.74099243519653892517e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 1, "prompt_tokens": 135, "completion_tokens": 46, "seconds": 0.0002763970001069538}');
INSERT INTO "events" VALUES(90,'r-4afba69e44',1.74099243578444147105e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "import os\nappend_line(\"diary.txt\", \"tidied\")\nwrite_text(\"plan.txt\", \"new plan\\n\")\nos.remove(\"scrap.txt\")\nos.makedirs(\"archive\")\nos.rename(\"letter.txt\", \"archive/letter.txt\")", "output": "", "error": "", "changed_files": ["archive/letter.txt", "diary.txt", "letter.txt", "plan.txt", "scrap.txt"], "refuted": "", "doubts": ["The task does not say \"diary.txt\", so the program must not use it."]}');
INSERT INTO "events" VALUES(91,'r-4afba69e44',1.74099243579278087617e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "", "reason": "the check passed"}');
INSERT INTO "events" VALUES(92,'r-4afba69e44',1.74099243579290413859e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Tidy up this folder", "status": "done"}]}');
INSERT INTO "events" VALUES(93,'r-4afba69e44',1.74099243607988166809e+09,'Ended',NULL,'{"status": "done", "reason": "the check passed"}');
INSERT INTO "events" VALUES(94,'r-d09cfdc12f',1.74099243628089547157e+09,'Started',NULL,'{"run": "r-d09cfdc12f", "objective": "Tidy up this folder", "workspace": "/ROOT/workspaces/dry run", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(95,'r-d09cfdc12f',1.74099243629615521426e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Tidy up this folder", "status": "queued"}]}');
INSERT INTO "events" VALUES(96,'r-d09cfdc12f',1.74099243630373120301e+09,'TaskStarted',1,'{"task": 1, "text": "Tidy up this folder"}');
INSERT INTO "events" VALUES(97,'r-d09cfdc12f',1.74099243674001979823e+09,'Recalled',1,'{"task": 1, "similarities": {"learned/tidy-up-this-folder-edc978": 1.0, "learned/delete-the-tmp-files-in-cache-01dc5c": 0.51, "starter/zip-folder": 0.53, "starter/image-convert-folder": 0.29, "starter/folder-tidy-names": 0.43, "starter/folder-by-suffix": 0.39}}');
INSERT INTO "events" VALUES(98,'r-d09cfdc12f',1.74099243674402618404e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 1, "prompt_tokens": 135, "completion_tokens": 46, "seconds": 0.00036964200012334913}');
INSERT INTO "events" VALUES(99,'r-d09cfdc12f',1740992437.21766,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "import os\nappend_line(\"diary.txt\", \"tidied\")\nwrite_text(\"plan.txt\", \"new plan\\n\")\nos.remove(\"scrap.txt\")\nos.makedirs(\"archive\")\nos.rename(\"letter.txt\", \"archive/letter.txt\")", "output": "", "error": "", "changed_files": ["archive/letter.txt", "diary.txt", "letter.txt", "plan.txt", "scrap.txt"], "refuted": "", "doubts": ["The task does not say \"diary.txt\", so the program must not use it."]}');
INSERT INTO "events" VALUES(100,'r-d09cfdc12f',1.74099243723711776736e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "", "reason": "the check passed"}');
INSERT INTO "events" VALUES(101,'r-d09cfdc12f',1.74099243723727059368e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Tidy up this folder", "status": "done"}]}');
INSERT INTO "events" VALUES(102,'r-d09cfdc12f',1.74099243725372076034e+09,'Ended',NULL,'{"status": "done", "reason": "the check passed; nothing is applied until `apply r-d09cfdc12f` (--dry-run)"}');
INSERT INTO "events" VALUES(103,'r-ca41497333',1.74099243728479194642e+09,'Started',NULL,'{"run": "r-ca41497333", "objective": "Make plan.txt louder", "workspace": "/ROOT/workspaces/rewrite", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(104,'r-ca41497333',1.74099243729406070709e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Make plan.txt louder", "status": "queued"}]}');
INSERT INTO "events" VALUES(105,'r-ca41497333',1.74099243730385422703e+09,'TaskStarted',1,'{"task": 1, "text": "Make plan.txt louder"}');
INSERT INTO "events" VALUES(106,'r-ca41497333',1.74099243772202157977e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/text-create": 0.28, "starter/numbers-table": 0.2, "starter/file-copy": 0.45, "starter/numbers-generate": 0.18, "starter/string-reverse": 0.12, "starter/text-upper": 0.31}}');
INSERT INTO "events" VALUES(107,'r-ca41497333',1.7409924377395613194e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 212, "completion_tokens": 38, "seconds": 0.0003501460000734369}');
INSERT INTO "events" VALUES(108,'r-ca41497333',1.74099243811708283419e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "write_text(\"plan.txt\", read_text(\"plan.txt\").upper() + \"!\" * 0)", "output": "", "error": "", "changed_files": ["plan.txt"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(109,'r-ca41497333',1.74099243835413289068e+09,'Attempted',1,'{"task": 1, "number": 2, "source": "draft", "code": "write_text(\"plan.txt\", read_text(\"plan.txt\").upper() + \"!\" * 1)", "output": "", "error": "", "changed_files": ["plan.txt"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(110,'r-ca41497333',1.74099243836277174949e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 173, "completion_tokens": 38, "seconds": 0.00045246700005918683}');
INSERT INTO "events" VALUES(111,'r-ca41497333',1.74099243876845741272e+09,'Attempted',1,'{"task": 1, "number": 3, "source": "draft", "code": "write_text(\"plan.txt\", read_text(\"plan.txt\").upper() + \"!\" * 2)", "output": "", "error": "", "changed_files": ["plan.txt"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(112,'r-ca41497333',1.7409924390705518722e+09,'Attempted',1,'{"task": 1, "number": 4, "source": "draft", "code": "write_text(\"plan.txt\", read_text(\"plan.txt\").upper() + \"!\" * 3)", "output": "", "error": "", "changed_files": ["plan.txt"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(113,'r-ca41497333',1.7409924390736370086e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 212, "completion_tokens": 38, "seconds": 0.00029201699999248376}');
INSERT INTO "events" VALUES(114,'r-ca41497333',1.74099243937736201286e+09,'Attempted',1,'{"task": 1, "number": 5, "source": "draft", "code": "write_text(\"plan.txt\", read_text(\"plan.txt\").upper() + \"!\" * 4)", "output": "", "error": "", "changed_files": ["plan.txt"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(115,'r-ca41497333',1.74099243974510025975e+09,'Attempted',1,'{"task": 1, "number": 6, "source": "draft", "code": "write_text(\"plan.txt\", read_text(\"plan.txt\").upper() + \"!\" * 5)", "output": "", "error": "", "changed_files": ["plan.txt"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(116,'r-ca41497333',1.74099243977120065685e+09,'TaskEnded',1,'{"task": 1, "status": "unconfirmed", "answer": "", "reason": "programs disagree; rival results: other file contents"}');
INSERT INTO "events" VALUES(117,'r-ca41497333',1.74099243977133083345e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Make plan.txt louder", "status": "unconfirmed"}]}');
INSERT INTO "events" VALUES(118,'r-ca41497333',1.74099243986113381378e+09,'Ended',NULL,'{"status": "waiting", "reason": "programs disagree; rival results: other file contents; nothing is applied until `apply r-ca41497333` (plan.txt would be rewritten)"}');
INSERT INTO "events" VALUES(119,'r-5a37236383',1.7409924399043877125e+09,'Started',NULL,'{"run": "r-5a37236383", "objective": "What is the sum of the numbers in n.txt?", "workspace": "/ROOT/workspaces/unconfirmed", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(120,'r-5a37236383',1.74099243991593432426e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "What is the sum of the numbers in n.txt?", "status": "queued"}]}');
INSERT INTO "events" VALUES(121,'r-5a37236383',1.74099243991939234732e+09,'TaskStarted',1,'{"task": 1, "text": "What is the sum of the numbers in n.txt?"}');
INSERT INTO "events" VALUES(122,'r-5a37236383',1.74099244036582374568e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/numbers-total": 1.0, "starter/numbers-total-to-file": 0.85, "starter/numbers-average": 0.73, "starter/numbers-highest": 0.6, "starter/numbers-count-above": 0.59, "starter/file-checksum": 0.54}}');
INSERT INTO "events" VALUES(123,'r-5a37236383',1.74099244037586879728e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 265, "completion_tokens": 28, "seconds": 0.00030645400011053425}');
INSERT INTO "events" VALUES(124,'r-5a37236383',1.74099244073947548869e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "print(sum(map(int, read_lines(\"n.txt\"))) + 0)", "output": "3\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(125,'r-5a37236383',1.74099244114150047309e+09,'Attempted',1,'{"task": 1, "number": 2, "source": "draft", "code": "print(sum(map(int, read_lines(\"n.txt\"))) + 1)", "output": "4\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(126,'r-5a37236383',1.74099244115272331233e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 271, "completion_tokens": 28, "seconds": 0.00033782300010898325}');
INSERT INTO "events" VALUES(127,'r-5a37236383',1.74099244155239796637e+09,'Attempted',1,'{"task": 1, "number": 3, "source": "draft", "code": "print(sum(map(int, read_lines(\"n.txt\"))) + 2)", "output": "5\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(128,'r-5a37236383',1.74099244186047244073e+09,'Attempted',1,'{"task": 1, "number": 4, "source": "draft", "code": "print(sum(map(int, read_lines(\"n.txt\"))) + 3)", "output": "6\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(129,'r-5a37236383',1.74099244186726593965e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 258, "completion_tokens": 28, "seconds": 0.0003668559998004639}');
INSERT INTO "events" VALUES(130,'r-5a37236383',1740992442.08521,'Attempted',1,'{"task": 1, "number": 5, "source": "draft", "code": "print(sum(map(int, read_lines(\"n.txt\"))) + 4)", "output": "7\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(131,'r-5a37236383',1.74099244244018411635e+09,'Attempted',1,'{"task": 1, "number": 6, "source": "draft", "code": "print(sum(map(int, read_lines(\"n.txt\"))) + 5)", "output": "8\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(132,'r-5a37236383',1.74099244245678210253e+09,'TaskEnded',1,'{"task": 1, "status": "unconfirmed", "answer": "3", "reason": "programs disagree; rival results: 4, 5, 6, 7, 8"}');
INSERT INTO "events" VALUES(133,'r-5a37236383',1.7409924424569027424e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "What is the sum of the numbers in n.txt?", "status": "unconfirmed"}]}');
INSERT INTO "events" VALUES(134,'r-5a37236383',1.74099244249413537982e+09,'Ended',NULL,'{"status": "unconfirmed", "reason": "programs disagree; rival results: 4, 5, 6, 7, 8"}');
INSERT INTO "events" VALUES(135,'r-a58255937e',1.74099244253274226183e+09,'Started',NULL,'{"run": "r-a58255937e", "objective": "What is the sum of the numbers in n.txt?", "workspace": "/ROOT/workspaces/failed", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(136,'r-a58255937e',1740992442.54129,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "What is the sum of the numbers in n.txt?", "status": "queued"}]}');
INSERT INTO "events" VALUES(137,'r-a58255937e',1.74099244254477286339e+09,'TaskStarted',1,'{"task": 1, "text": "What is the sum of the numbers in n.txt?"}');
INSERT INTO "events" VALUES(138,'r-a58255937e',1.74099244307831811902e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/numbers-total": 1.0, "starter/numbers-total-to-file": 0.85, "starter/numbers-average": 0.73, "starter/numbers-highest": 0.6, "starter/numbers-count-above": 0.59, "starter/file-checksum": 0.54}}');
INSERT INTO "events" VALUES(139,'r-a58255937e',1.74099244310833764079e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 265, "completion_tokens": 12, "seconds": 0.01818975799983491}');
INSERT INTO "events" VALUES(140,'r-a58255937e',1740992443.28937,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "print(1 / 0)", "output": "", "error": "Traceback (most recent call last):\n  File \"<program>\", line 1, in <module>\n    print(1 / 0)\nZeroDivisionError: division by zero", "changed_files": [], "refuted": "ZeroDivisionError: division by zero", "doubts": []}');
INSERT INTO "events" VALUES(141,'r-a58255937e',1.74099244329723811149e+09,'Attempted',1,'{"task": 1, "number": 2, "source": "draft", "code": "print(1 / 0)", "output": "", "error": "Traceback (most recent call last):\n  File \"<program>\", line 1, in <module>\n    print(1 / 0)\nZeroDivisionError: division by zero", "changed_files": [], "refuted": "ZeroDivisionError: division by zero", "doubts": []}');
INSERT INTO "events" VALUES(142,'r-a58255937e',1.74099244331220555305e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 271, "completion_tokens": 12, "seconds": 0.0003022160001364682}');
INSERT INTO "events" VALUES(143,'r-a58255937e',1.74099244331437468533e+09,'Attempted',1,'{"task": 1, "number": 3, "source": "draft", "code": "print(1 / 0)", "output": "", "error": "Traceback (most recent call last):\n  File \"<program>\", line 1, in <module>\n    print(1 / 0)\nZeroDivisionError: division by zero", "changed_files": [], "refuted": "ZeroDivisionError: division by zero", "doubts": []}');
INSERT INTO "events" VALUES(144,'r-a58255937e',1.74099244331699252131e+09,'Attempted',1,'{"task": 1, "number": 4, "source": "draft", "code": "print(1 / 0)", "output": "", "error": "Traceback (most recent call last):\n  File \"<program>\", line 1, in <module>\n    print(1 / 0)\nZeroDivisionError: division by zero", "changed_files": [], "refuted": "ZeroDivisionError: division by zero", "doubts": []}');
INSERT INTO "events" VALUES(145,'r-a58255937e',1.7409924433328630924e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 258, "completion_tokens": 12, "seconds": 0.0002785419999327132}');
INSERT INTO "events" VALUES(146,'r-a58255937e',1.74099244333592176434e+09,'Attempted',1,'{"task": 1, "number": 5, "source": "draft", "code": "print(1 / 0)", "output": "", "error": "Traceback (most recent call last):\n  File \"<program>\", line 1, in <module>\n    print(1 / 0)\nZeroDivisionError: division by zero", "changed_files": [], "refuted": "ZeroDivisionError: division by zero", "doubts": []}');
INSERT INTO "events" VALUES(147,'r-a58255937e',1.7409924433446450233e+09,'Attempted',1,'{"task": 1, "number": 6, "source": "draft", "code": "print(1 / 0)", "output": "", "error": "Traceback (most recent call last):\n  File \"<program>\", line 1, in <module>\n    print(1 / 0)\nZeroDivisionError: division by zero", "changed_files": [], "refuted": "ZeroDivisionError: division by zero", "doubts": []}');
INSERT INTO "events" VALUES(148,'r-a58255937e',1.74099244335106611248e+09,'TaskEnded',1,'{"task": 1, "status": "failed", "answer": "", "reason": "no program worked in 6 attempts: ZeroDivisionError: division by zero"}');
INSERT INTO "events" VALUES(149,'r-a58255937e',1.74099244335119032866e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "What is the sum of the numbers in n.txt?", "status": "failed"}]}');
INSERT INTO "events" VALUES(150,'r-a58255937e',1.7409924433569147587e+09,'Ended',NULL,'{"status": "failed", "reason": "no program worked in 6 attempts: ZeroDivisionError: division by zero"}');
INSERT INTO "events" VALUES(151,'r-0393f867de',1.74099244339993071556e+09,'Started',NULL,'{"run": "r-0393f867de", "objective": "1. Write 5 to a.txt\n2. Write 6 to b.txt\n3. Write 7 to c.txt", "workspace": "/ROOT/workspaces/stopped", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(152,'r-0393f867de',1.74099244341585111623e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Write 5 to a.txt", "status": "queued"}, {"id": 2, "text": "Write 6 to b.txt", "status": "queued"}, {"id": 3, "text": "Write 7 to c.txt", "status": "queued"}]}');
INSERT INTO "events" VALUES(153,'r-0393f867de',1.74099244342375326149e+09,'TaskStarted',1,'{"task": 1, "text": "Write 5 to a.txt"}');
INSERT INTO "events" VALUES(154,'r-0393f867de',1.74099244396970152855e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/numbers-table": 0.62, "starter/text-create": 0.55, "starter/numbers-generate": 0.65, "starter/numbers-each": 0.77, "starter/text-last-lines": 0.75, "starter/text-compare": 0.53}}');
INSERT INTO "events" VALUES(155,'r-0393f867de',1.74099244399205541609e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 227, "completion_tokens": 18, "seconds": 0.009332609000011871}');
INSERT INTO "events" VALUES(156,'r-0393f867de',1.74099244435600590706e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "write_text(\"a.txt\", \"5\")", "output": "", "error": "", "changed_files": ["a.txt"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(157,'r-0393f867de',1.74099244483131432529e+09,'Attempted',1,'{"task": 1, "number": 2, "source": "draft", "code": "write_text(\"a.txt\", \"5\")", "output": "", "error": "", "changed_files": ["a.txt"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(158,'r-0393f867de',1.74099244484332013127e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(159,'r-0393f867de',1.74099244484348058704e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Write 5 to a.txt", "status": "done"}, {"id": 2, "text": "Write 6 to b.txt", "status": "queued"}, {"id": 3, "text": "Write 7 to c.txt", "status": "queued"}]}');
INSERT INTO "events" VALUES(160,'r-0393f867de',1.74099244487133216863e+09,'Ended',NULL,'{"status": "stopped", "reason": "the budget of 1 tasks ran out"}');
INSERT INTO "events" VALUES(161,'r-92333bbb1d',1.74099244491278696061e+09,'Started',NULL,'{"run": "r-92333bbb1d", "objective": "1. Write 5 to a.txt\n2. Write 6 to b.txt\n3. Write 7 to c.txt", "workspace": "/ROOT/workspaces/steered", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(162,'r-92333bbb1d',1.74099244492442631719e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Write 5 to a.txt", "status": "queued"}, {"id": 2, "text": "Write 6 to b.txt", "status": "queued"}, {"id": 3, "text": "Write 7 to c.txt", "status": "queued"}]}');
INSERT INTO "events" VALUES(163,'r-92333bbb1d',1.74099244493774604801e+09,'TaskStarted',1,'{"task": 1, "text": "Write 5 to a.txt"}');
INSERT INTO "events" VALUES(164,'r-92333bbb1d',1.74099244541640520091e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/numbers-table": 0.62, "starter/text-create": 0.55, "starter/numbers-generate": 0.65, "starter/numbers-each": 0.77, "starter/text-last-lines": 0.75, "starter/text-compare": 0.53}}');
INSERT INTO "events" VALUES(165,'r-92333bbb1d',1.7409924454358766079e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 227, "completion_tokens": 18, "seconds": 0.013716884999894319}');
INSERT INTO "events" VALUES(166,'r-92333bbb1d',1.74099244582083344462e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "write_text(\"a.txt\", \"5\")", "output": "", "error": "", "changed_files": ["a.txt"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(167,'r-92333bbb1d',1.74099244602864933013e+09,'Attempted',1,'{"task": 1, "number": 2, "source": "draft", "code": "write_text(\"a.txt\", \"5\")", "output": "", "error": "", "changed_files": ["a.txt"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(168,'r-92333bbb1d',1.74099244603425216677e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(169,'r-92333bbb1d',1.74099244603438735009e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Write 5 to a.txt", "status": "done"}, {"id": 2, "text": "Write 6 to b.txt", "status": "queued"}, {"id": 3, "text": "Write 7 to c.txt", "status": "queued"}]}');
INSERT INTO "events" VALUES(170,'r-92333bbb1d',1.74099244607215523721e+09,'Ended',NULL,'{"status": "stopped", "reason": "the budget of 1 tasks ran out"}');
INSERT INTO "events" VALUES(171,'r-9787a50772',1.74099244614780783654e+09,'Started',NULL,'{"run": "r-9787a50772", "objective": "1. Write 5 to a.txt\n2. Write 6 to b.txt\n3. Write 7 to c.txt", "workspace": "/ROOT/workspaces/cancelled", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(172,'r-9787a50772',1.74099244617249417303e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Write 5 to a.txt", "status": "queued"}, {"id": 2, "text": "Write 6 to b.txt", "status": "queued"}, {"id": 3, "text": "Write 7 to c.txt", "status": "queued"}]}');
INSERT INTO "events" VALUES(173,'r-9787a50772',1.74099244618388342858e+09,'TaskStarted',1,'{"task": 1, "text": "Write 5 to a.txt"}');
INSERT INTO "events" VALUES(174,'r-9787a50772',1.74099244686736512183e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/numbers-table": 0.62, "starter/text-create": 0.55, "starter/numbers-generate": 0.65, "starter/numbers-each": 0.77, "starter/text-last-lines": 0.75, "starter/text-compare": 0.53}}');
INSERT INTO "events" VALUES(175,'r-9787a50772',1.74099244687948942183e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 227, "completion_tokens": 18, "seconds": 0.00430772300001081}');
INSERT INTO "events" VALUES(176,'r-9787a50772',1.74099244721676683425e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "write_text(\"a.txt\", \"5\")", "output": "", "error": "", "changed_files": ["a.txt"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(177,'r-9787a50772',1.74099244761467075344e+09,'Attempted',1,'{"task": 1, "number": 2, "source": "draft", "code": "write_text(\"a.txt\", \"5\")", "output": "", "error": "", "changed_files": ["a.txt"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(178,'r-9787a50772',1.74099244761784958837e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(179,'r-9787a50772',1.74099244761799383162e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Write 5 to a.txt", "status": "done"}, {"id": 2, "text": "Write 6 to b.txt", "status": "queued"}, {"id": 3, "text": "Write 7 to c.txt", "status": "queued"}]}');
INSERT INTO "events" VALUES(180,'r-9787a50772',1.7409924476359758377e+09,'Ended',NULL,'{"status": "stopped", "reason": "the budget of 1 tasks ran out"}');
INSERT INTO "events" VALUES(181,'r-f2f2929714',1.74099244769211316109e+09,'Started',NULL,'{"run": "r-f2f2929714", "objective": "1. Write 5 to a.txt\n2. Write 6 to b.txt\n3. Write 7 to c.txt", "workspace": "/ROOT/workspaces/interrupted", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(182,'r-f2f2929714',1.74099244770161461831e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Write 5 to a.txt", "status": "queued"}, {"id": 2, "text": "Write 6 to b.txt", "status": "queued"}, {"id": 3, "text": "Write 7 to c.txt", "status": "queued"}]}');
INSERT INTO "events" VALUES(183,'r-f2f2929714',1.74099244771467804911e+09,'TaskStarted',1,'{"task": 1, "text": "Write 5 to a.txt"}');
INSERT INTO "events" VALUES(184,'r-f2f2929714',1.74099244816054177283e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/numbers-table": 0.62, "starter/text-create": 0.55, "starter/numbers-generate": 0.65, "starter/numbers-each": 0.77, "starter/text-last-lines": 0.75, "starter/text-compare": 0.53}}');
INSERT INTO "events" VALUES(185,'r-f2f2929714',1.74099244817253780365e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 227, "completion_tokens": 18, "seconds": 0.0017273139999360865}');
INSERT INTO "events" VALUES(186,'r-f2f2929714',1.74099244860173130037e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "write_text(\"a.txt\", \"5\")", "output": "", "error": "", "changed_files": ["a.txt"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(187,'r-f2f2929714',1.7409924489632022381e+09,'Attempted',1,'{"task": 1, "number": 2, "source": "draft", "code": "write_text(\"a.txt\", \"5\")", "output": "", "error": "", "changed_files": ["a.txt"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(188,'r-f2f2929714',1.74099244896825289729e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(189,'r-f2f2929714',1.74099244897560596467e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Write 5 to a.txt", "status": "done"}, {"id": 2, "text": "Write 6 to b.txt", "status": "queued"}, {"id": 3, "text": "Write 7 to c.txt", "status": "queued"}]}');
INSERT INTO "events" VALUES(190,'r-f2f2929714',1.74099244901901650424e+09,'TaskStarted',2,'{"task": 2, "text": "Write 6 to b.txt"}');
INSERT INTO "events" VALUES(191,'r-f2f2929714',1.74099244952469587328e+09,'Recalled',2,'{"task": 2, "similarities": {"starter/numbers-each": 0.77, "starter/text-reverse": 0.56, "starter/numbers-filter": 0.74, "starter/text-upper": 0.49, "starter/file-copy": 0.59, "starter/text-count-to-file": 0.63}}');
INSERT INTO "events" VALUES(192,'r-f2f2929714',1.74099244953556060787e+09,'Ended',NULL,'{"status": "stopped", "reason": "it was interrupted"}');
INSERT INTO "events" VALUES(193,'r-c5e90b6d88',1.74099244955620670316e+09,'Started',NULL,'{"run": "r-c5e90b6d88", "objective": "Order tea and rice with send_order", "workspace": "/ROOT/workspaces/approval", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(194,'r-c5e90b6d88',1.74099244956502342222e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Order tea and rice with send_order", "status": "queued"}]}');
INSERT INTO "events" VALUES(195,'r-c5e90b6d88',1.74099244957204914085e+09,'TaskStarted',1,'{"task": 1, "text": "Order tea and rice with send_order"}');
INSERT INTO "events" VALUES(196,'r-c5e90b6d88',1.74099244997003602978e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/own-tool-product": 0.03, "starter/own-tool-value": -0.02, "starter/own-tool-field": 0.13, "starter/own-tool-file": 0.24}}');
INSERT INTO "events" VALUES(197,'r-c5e90b6d88',1.74099244998883032802e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 1, "prompt_tokens": 92, "completion_tokens": 14, "seconds": 0.00020603500001925568}');
INSERT INTO "events" VALUES(198,'r-c5e90b6d88',1.7409924501801569462e+09,'Ended',NULL,'{"status": "waiting", "reason": "`approve r-c5e90b6d88` allows send_order(\"tea\")"}');
INSERT INTO "events" VALUES(199,'r-c5e90b6d88',1.74099245022657966612e+09,'Started',NULL,'{"run": "r-c5e90b6d88", "objective": "Order tea and rice with send_order", "workspace": "/ROOT/workspaces/approval", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(200,'r-c5e90b6d88',1.74099245023578381541e+09,'TaskStarted',1,'{"task": 1, "text": "Order tea and rice with send_order"}');
INSERT INTO "events" VALUES(201,'r-c5e90b6d88',1.7409924506593651771e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/own-tool-product": 0.03, "starter/own-tool-value": -0.02, "starter/own-tool-field": 0.13, "starter/own-tool-file": 0.24}}');
INSERT INTO "events" VALUES(202,'r-c5e90b6d88',1.74099245089240384099e+09,'ToolCalled',1,'{"task": 1, "tool": "send_order", "call": "send_order(\"tea\")", "key": "ca092453d9c52f6823acddbd2a1c8bea", "program": "send_order(\"tea\")\nprint(send_order(\"rice\"))"}');
INSERT INTO "events" VALUES(203,'r-c5e90b6d88',1.7409924509049274922e+09,'ToolAnswered',1,'{"task": 1, "tool": "send_order", "key": "ca092453d9c52f6823acddbd2a1c8bea", "result": "ordered tea", "error": ""}');
INSERT INTO "events" VALUES(204,'r-c5e90b6d88',1.74099245096129941938e+09,'Ended',NULL,'{"status": "waiting", "reason": "`approve r-c5e90b6d88` allows send_order(\"rice\")"}');
INSERT INTO "events" VALUES(205,'r-6a76f70d60',1.74099245100534653668e+09,'Started',NULL,'{"run": "r-6a76f70d60", "objective": "Grow the shop", "workspace": "/ROOT/workspaces/stalled", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(206,'r-6a76f70d60',1.7409924510285162926e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Print a name", "status": "queued"}]}');
INSERT INTO "events" VALUES(207,'r-6a76f70d60',1.74099245103980183597e+09,'TaskStarted',1,'{"task": 1, "text": "Print a name"}');
INSERT INTO "events" VALUES(208,'r-6a76f70d60',1.74099245145368480684e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/maths-nth": 0.19, "starter/string-reverse": 0.19, "starter/maths-rate": 0.28, "starter/text-create": 0.38, "starter/string-letters": 0.22, "starter/string-vowels": 0.18}}');
INSERT INTO "events" VALUES(209,'r-6a76f70d60',1.74099245146129846567e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 203, "completion_tokens": 14, "seconds": 0.0003377430000455206}');
INSERT INTO "events" VALUES(210,'r-6a76f70d60',1.74099245175220012664e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "print(\"Lantern\")", "output": "Lantern\n", "error": "", "changed_files": [], "refuted": "", "doubts": ["The result is the model''s own words, and was not computed."]}');
INSERT INTO "events" VALUES(211,'r-6a76f70d60',1.74099245196104145051e+09,'Attempted',1,'{"task": 1, "number": 2, "source": "draft", "code": "print(\"Lantern\")", "output": "Lantern\n", "error": "", "changed_files": [], "refuted": "", "doubts": ["The result is the model''s own words, and was not computed."]}');
INSERT INTO "events" VALUES(212,'r-6a76f70d60',1.7409924519723508358e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 235, "completion_tokens": 20, "seconds": 9.208200003740785e-05}');
INSERT INTO "events" VALUES(213,'r-6a76f70d60',1.74099245198018121724e+09,'Attempted',1,'{"task": 1, "number": 3, "source": "draft", "code": "", "output": "", "error": "", "changed_files": [], "refuted": "The reply held no Python program.", "doubts": []}');
INSERT INTO "events" VALUES(214,'r-6a76f70d60',1.74099245199393033983e+09,'Attempted',1,'{"task": 1, "number": 4, "source": "draft", "code": "", "output": "", "error": "", "changed_files": [], "refuted": "The reply held no Python program.", "doubts": []}');
INSERT INTO "events" VALUES(215,'r-6a76f70d60',1.74099245199753808978e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 257, "completion_tokens": 20, "seconds": 0.0001071609999598877}');
INSERT INTO "events" VALUES(216,'r-6a76f70d60',1.74099245200843048093e+09,'Attempted',1,'{"task": 1, "number": 5, "source": "draft", "code": "", "output": "", "error": "", "changed_files": [], "refuted": "The reply held no Python program.", "doubts": []}');
INSERT INTO "events" VALUES(217,'r-6a76f70d60',1.74099245201056933404e+09,'Attempted',1,'{"task": 1, "number": 6, "source": "draft", "code": "", "output": "", "error": "", "changed_files": [], "refuted": "The reply held no Python program.", "doubts": []}');
INSERT INTO "events" VALUES(218,'r-6a76f70d60',1.74099245202343058582e+09,'TaskEnded',1,'{"task": 1, "status": "unconfirmed", "answer": "Lantern", "reason": "The result is the model''s own words, and was not computed"}');
INSERT INTO "events" VALUES(219,'r-6a76f70d60',1.74099245202354812626e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Print a name", "status": "unconfirmed"}]}');
INSERT INTO "events" VALUES(220,'r-6a76f70d60',1.7409924520511288643e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 1, "prompt_tokens": 75, "completion_tokens": 10, "seconds": 0.005301182999801313}');
INSERT INTO "events" VALUES(221,'r-6a76f70d60',1.74099245205805325505e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Print a name", "status": "unconfirmed"}, {"id": 2, "text": "Print a name", "status": "dropped"}]}');
INSERT INTO "events" VALUES(222,'r-6a76f70d60',1.74099245206034541127e+09,'Ended',NULL,'{"status": "stopped", "reason": "no progress: the model proposes only tasks that it has had already"}');
INSERT INTO "events" VALUES(223,'r-e9273e9d58',1.74099245210199332235e+09,'Started',NULL,'{"run": "r-e9273e9d58", "objective": "What is the sum of the numbers in n.txt?", "workspace": "/ROOT/workspaces/chat", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(224,'r-e9273e9d58',1.74099245211997222899e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "What is the sum of the numbers in n.txt?", "status": "queued"}]}');
INSERT INTO "events" VALUES(225,'r-e9273e9d58',1.7409924521276602745e+09,'TaskStarted',1,'{"task": 1, "text": "What is the sum of the numbers in n.txt?"}');
INSERT INTO "events" VALUES(226,'r-e9273e9d58',1.74099245258483767504e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/numbers-total": 1.0, "starter/numbers-total-to-file": 0.85, "starter/numbers-average": 0.73, "starter/numbers-highest": 0.6, "starter/numbers-count-above": 0.59, "starter/file-checksum": 0.54}}');
INSERT INTO "events" VALUES(227,'r-e9273e9d58',1.74099245260033535956e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 265, "completion_tokens": 26, "seconds": 0.0003405070001463173}');
INSERT INTO "events" VALUES(228,'r-e9273e9d58',1.74099245294415593153e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "print(sum(map(int, read_lines(\"n.txt\"))))", "output": "12\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(229,'r-e9273e9d58',1.7409924533280727863e+09,'Attempted',1,'{"task": 1, "number": 2, "source": "draft", "code": "print(sum(map(int, read_lines(\"n.txt\"))))", "output": "12\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(230,'r-e9273e9d58',1.74099245333947253225e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "12", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(231,'r-e9273e9d58',1.7409924533396244049e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "What is the sum of the numbers in n.txt?", "status": "done"}]}');
INSERT INTO "events" VALUES(232,'r-e9273e9d58',1.74099245355099964144e+09,'Ended',NULL,'{"status": "done", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(233,'r-1a666c2915',1.7409924536006214619e+09,'Started',NULL,'{"run": "r-1a666c2915", "objective": "And the largest number in n.txt?", "workspace": "/ROOT/workspaces/chat", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(234,'r-1a666c2915',1.74099245360706615442e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "And the largest number in n.txt?", "status": "queued"}]}');
INSERT INTO "events" VALUES(235,'r-1a666c2915',1.74099245361605882648e+09,'TaskStarted',1,'{"task": 1, "text": "And the largest number in n.txt?"}');
INSERT INTO "events" VALUES(236,'r-1a666c2915',1.74099245422149610526e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/numbers-highest": 0.93, "starter/numbers-average": 0.65, "starter/numbers-count-above": 0.65, "starter/numbers-total": 0.59, "learned/what-is-the-sum-of-the-numbers-in-n-txt-2a790b": 0.59, "starter/text-longest-line": 0.55}}');
INSERT INTO "events" VALUES(237,'r-1a666c2915',1.7409924542411282062e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 264, "completion_tokens": 26, "seconds": 0.007104839000021457}');
INSERT INTO "events" VALUES(238,'r-1a666c2915',1.74099245467334151271e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "print(max(map(int, read_lines(\"n.txt\"))))", "output": "9\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(239,'r-1a666c2915',1.74099245503620672225e+09,'Attempted',1,'{"task": 1, "number": 2, "source": "draft", "code": "print(max(map(int, read_lines(\"n.txt\"))))", "output": "9\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(240,'r-1a666c2915',1.74099245504342484474e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "9", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(241,'r-1a666c2915',1.7409924550435857773e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "And the largest number in n.txt?", "status": "done"}]}');
INSERT INTO "events" VALUES(242,'r-1a666c2915',1.74099245520733046533e+09,'Ended',NULL,'{"status": "done", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(243,'r-65db617b4c',1.74099245527520728104e+09,'Started',NULL,'{"run": "r-65db617b4c", "objective": "try script", "workspace": "/ROOT/workspaces/note", "sandbox": "bubblewrap", "models": []}');
INSERT INTO "events" VALUES(244,'r-65db617b4c',1.74099245528500461577e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "try script", "status": "queued"}]}');
INSERT INTO "events" VALUES(245,'r-65db617b4c',1.74099245529156041139e+09,'TaskStarted',1,'{"task": 1, "text": "try script"}');
INSERT INTO "events" VALUES(246,'r-65db617b4c',1.74099245543900084495e+09,'ToolCalled',1,'{"task": 1, "tool": "remember", "call": "remember(\"The spare key is under the blue pot.\")", "key": "5c8c492c42ba42822e49ff0d51ce7f8d", "program": null}');
INSERT INTO "events" VALUES(247,'r-65db617b4c',1.74099245544940090177e+09,'ToolAnswered',1,'{"task": 1, "tool": "remember", "key": "5c8c492c42ba42822e49ff0d51ce7f8d", "result": null, "error": ""}');
INSERT INTO "events" VALUES(248,'r-65db617b4c',1.74099245550052404403e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "script", "code": "remember(\"The spare key is under the blue pot.\")", "output": "", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(249,'r-65db617b4c',1.74099245551531934738e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "", "reason": "the script exited cleanly"}');
INSERT INTO "events" VALUES(250,'r-65db617b4c',1.7409924555158376694e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "try script", "status": "done"}]}');
INSERT INTO "events" VALUES(251,'r-65db617b4c',1.74099245555828690528e+09,'Ended',NULL,'{"status": "done", "reason": "the script exited cleanly"}');
INSERT INTO "events" VALUES(252,'r-5202e35825',1.74099245565261673924e+09,'Started',NULL,'{"run": "r-5202e35825", "objective": "Add the number of lines in inbox.txt to a running total, and print it", "workspace": "/ROOT/workspaces/schedule", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(253,'r-5202e35825',1.74099245566826391212e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Add the number of lines in inbox.txt to a running total, and print it", "status": "queued"}]}');
INSERT INTO "events" VALUES(254,'r-5202e35825',1.74099245567159104349e+09,'TaskStarted',1,'{"task": 1, "text": "Add the number of lines in inbox.txt to a running total, and print it"}');
INSERT INTO "events" VALUES(255,'r-5202e35825',1.74099245622674846656e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/text-count-to-file": 0.71, "starter/daily-count": 0.73, "starter/numbers-filter-and-total": 0.62, "starter/numbers-total-to-file": 0.65, "starter/text-lines-starting": 0.54, "starter/text-unique-and-count": 0.48}}');
INSERT INTO "events" VALUES(256,'r-5202e35825',1.74099245623926568026e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 307, "completion_tokens": 52, "seconds": 0.006358021000096414}');
INSERT INTO "events" VALUES(257,'r-5202e35825',1.74099245666888356211e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "state[\"total\"] = state.get(\"total\", 0) + len(read_lines(\"inbox.txt\"))\nprint(state[\"total\"])", "output": "2\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(258,'r-5202e35825',1740992457.04387,'Attempted',1,'{"task": 1, "number": 2, "source": "draft", "code": "state[\"total\"] = state.get(\"total\", 0) + len(read_lines(\"inbox.txt\"))\nprint(state[\"total\"])", "output": "2\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(259,'r-5202e35825',1.74099245704872608187e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "2", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(260,'r-5202e35825',1.74099245704887080191e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Add the number of lines in inbox.txt to a running total, and print it", "status": "done"}]}');
INSERT INTO "events" VALUES(261,'r-5202e35825',1.74099245731807398792e+09,'Ended',NULL,'{"status": "done", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(262,'r-4f00418c29',1740992457.40836,'Started',NULL,'{"run": "r-4f00418c29", "objective": "Add the number of lines in inbox.txt to a running total, and print it", "workspace": "/ROOT/workspaces/schedule", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(263,'r-4f00418c29',1.74099245780109024043e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "replay", "code": "state[\"total\"] = state.get(\"total\", 0) + len(read_lines(\"inbox.txt\"))\nprint(state[\"total\"])", "output": "4\n", "error": "", "changed_files": [], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(264,'r-4f00418c29',1.74099245780470061298e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "4", "reason": "replay of a confirmed program"}');
INSERT INTO "events" VALUES(265,'r-4f00418c29',1.7409924578048956394e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Add the number of lines in inbox.txt to a running total, and print it", "status": "done"}]}');
INSERT INTO "events" VALUES(266,'r-4f00418c29',1.74099245781562185289e+09,'Ended',NULL,'{"status": "done", "reason": "replay of a confirmed program"}');
INSERT INTO "events" VALUES(267,'r-f65d169e15',1.74099246026514792437e+09,'Started',NULL,'{"run": "r-f65d169e15", "objective": "1. Write 5 to a.txt\n2. Write 6 to b.txt\n3. Write 7 to c.txt", "workspace": "/ROOT/workspaces/killed", "sandbox": "bubblewrap", "models": ["scripted"]}');
INSERT INTO "events" VALUES(268,'r-f65d169e15',1.74099246031888389586e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Write 5 to a.txt", "status": "queued"}, {"id": 2, "text": "Write 6 to b.txt", "status": "queued"}, {"id": 3, "text": "Write 7 to c.txt", "status": "queued"}]}');
INSERT INTO "events" VALUES(269,'r-f65d169e15',1.74099246033726978298e+09,'TaskStarted',1,'{"task": 1, "text": "Write 5 to a.txt"}');
INSERT INTO "events" VALUES(270,'r-f65d169e15',1.74099246530689167971e+09,'Recalled',1,'{"task": 1, "similarities": {"starter/numbers-table": 0.62, "starter/text-create": 0.55, "starter/numbers-generate": 0.65, "starter/numbers-each": 0.77, "starter/text-last-lines": 0.75, "starter/text-compare": 0.53}}');
INSERT INTO "events" VALUES(271,'r-f65d169e15',1.74099246548082590103e+09,'ModelAnswered',NULL,'{"model": "scripted", "calls": 2, "prompt_tokens": 227, "completion_tokens": 18, "seconds": 0.021499252000012348}');
INSERT INTO "events" VALUES(272,'r-f65d169e15',1.74099246601730370523e+09,'Attempted',1,'{"task": 1, "number": 1, "source": "draft", "code": "write_text(\"a.txt\", \"5\")", "output": "", "error": "", "changed_files": ["a.txt"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(273,'r-f65d169e15',1.74099246638521933548e+09,'Attempted',1,'{"task": 1, "number": 2, "source": "draft", "code": "write_text(\"a.txt\", \"5\")", "output": "", "error": "", "changed_files": ["a.txt"], "refuted": "", "doubts": []}');
INSERT INTO "events" VALUES(274,'r-f65d169e15',1.74099246640196919436e+09,'TaskEnded',1,'{"task": 1, "status": "done", "answer": "", "reason": "two programs agree"}');
INSERT INTO "events" VALUES(275,'r-f65d169e15',1.74099246640210294717e+09,'QueueChanged',NULL,'{"tasks": [{"id": 1, "text": "Write 5 to a.txt", "status": "done"}, {"id": 2, "text": "Write 6 to b.txt", "status": "queued"}, {"id": 3, "text": "Write 7 to c.txt", "status": "queued"}]}');
INSERT INTO "events" VALUES(276,'r-f65d169e15',1.74099246644487452503e+09,'TaskStarted',2,'{"task": 2, "text": "Write 6 to b.txt"}');
INSERT INTO "events" VALUES(277,'r-f65d169e15',1.74099246681570863724e+09,'Recalled',2,'{"task": 2, "similarities": {"starter/numbers-each": 0.77, "starter/text-reverse": 0.56, "starter/numbers-filter": 0.74, "starter/text-upper": 0.49, "starter/file-copy": 0.59, "starter/text-count-to-file": 0.63}}');
CREATE TABLE notes (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	memory TEXT NOT NULL, 
	run TEXT NOT NULL, 
	text TEXT NOT NULL
);
INSERT INTO "notes" VALUES(1,'','r-65db617b4c','The spare key is under the blue pot.');
CREATE TABLE notices (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	title TEXT NOT NULL, 
	body TEXT NOT NULL, 
	level TEXT NOT NULL, 
	delivered TEXT NOT NULL, 
	tries INTEGER NOT NULL, 
	due DOUBLE NOT NULL
);
CREATE TABLE one_shots (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	memory TEXT NOT NULL, 
	name TEXT NOT NULL, 
	text TEXT
);
CREATE TABLE orders (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	data TEXT NOT NULL, 
	FOREIGN KEY(run) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "orders" VALUES(1,'r-92333bbb1d','steered','{}');
INSERT INTO "orders" VALUES(2,'r-92333bbb1d','drop','{"text": "", "task": 2, "position": 0}');
INSERT INTO "orders" VALUES(3,'r-c5e90b6d88','approve','{"key": "3b323ca99d29ea9d4336054892aef744"}');
CREATE TABLE recipes (
	"key" TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	run TEXT NOT NULL, 
	steps TEXT NOT NULL, 
	retired BOOLEAN NOT NULL, 
	PRIMARY KEY ("key", version)
);
INSERT INTO "recipes" VALUES('a3825177ff764cfcafb59a7462a6323128dc88f1afc7233688cb8189ae55eecb',1,'r-5b716bcba2','[{"task": 1, "text": "What is the total amount in sales.csv?", "program": {"code": "print(read_table(\"sales.csv\")[\"amount\"].sum())", "preview": "sales.csv: table with columns region (text, e.g. N), amount (int)", "guards": {"sales.csv": [".csv [\"table\",{\"amount\":\"number\",\"region\":\"text\"}]"]}, "stale": "", "tools": [], "asked": ""}, "one_shot": "learned/what-is-the-total-amount-in-sales-csv-4ce3f5", "seal": "d0eb6ea6711cb432"}]',0);
INSERT INTO "recipes" VALUES('e33b4d270711649b7faf20ba86eb9685f0cb0158245b48c0da8c3f955130e9b6',1,'r-b19597128c','[{"task": 1, "text": "How many lines have the files in logs in all?", "program": {"code": "print(sum(len(read_lines(path)) for path in list_files(\"logs\")))", "preview": "logs: folder with files like a.log", "guards": {"logs": [".log [\"text\",\"any\"]"]}, "stale": "", "tools": [], "asked": ""}, "one_shot": "learned/how-many-lines-have-the-files-in-logs-in-all-3bac2c", "seal": "a0ba4a3b3d1e4c86"}]',0);
INSERT INTO "recipes" VALUES('254455d06a71b0a1f9de896d405d9bd861eccfba0019de9a51cfe87b68e6d8bb',1,'r-4af27c4f97','[{"task": 1, "text": "Rename the .jpeg files in photos to .jpg", "program": {"code": "import os\nfor path in list_files(\"photos\", \"*.jpeg\"):\n    os.rename(path, str(path)[:-4] + \"jpg\")", "preview": "photos: folder with files like a.jpeg, list.txt", "guards": {"photos": [".jpeg [\"broken\",\"any\"]"]}, "stale": "", "tools": [], "asked": ""}, "one_shot": "learned/rename-the-jpeg-files-in-photos-to-jpg-0add37", "seal": "29d39809354208ad"}]',0);
INSERT INTO "recipes" VALUES('d9847587475a1b07901fee00593eff1ffa90d3002ada8337cb46741dd296899d',1,'r-98df39ab27','[{"task": 1, "text": "Delete the .tmp files in cache", "program": {"code": "import os\nfor path in list_files(\"cache\", \"*.tmp\"):\n    os.remove(path)", "preview": "cache: folder with files like a.tmp, keep.txt", "guards": {"cache": [".tmp [\"text\",\"any\"]"]}, "stale": "", "tools": [], "asked": ""}, "one_shot": "learned/delete-the-tmp-files-in-cache-01dc5c", "seal": "4154f8c92d142ac7"}]',0);
INSERT INTO "recipes" VALUES('9c050ed1e6626ff1d222e4919cc5e8b9de515c20be26582afe3e3bd4be8963bf',1,'r-05192afa6c','[{"task": 1, "text": "What is the total weight in crates.json?", "program": {"code": "print(sum(row[\"weight\"] for row in read_json(\"crates.json\")))", "preview": "crates.json: JSON: [{\"weight\": 2}, ...]", "guards": {"crates.json": [".json [\"json\",[{\"weight\":\"number\"}]]"]}, "stale": "", "tools": [], "asked": ""}, "one_shot": "learned/what-is-the-total-weight-in-crates-json-aed63f", "seal": "ff05ac266cd9cf1d"}]',0);
INSERT INTO "recipes" VALUES('9c050ed1e6626ff1d222e4919cc5e8b9de515c20be26582afe3e3bd4be8963bf',2,'r-a91c0a521e','[{"task": 1, "text": "What is the total weight in crates.json?", "program": {"code": "print(sum(row[\"weight\"] for row in read_json(\"crates.json\")[\"crates\"]))", "preview": "crates.json: JSON: {\"crates\": [{\"weight\": 4}, ...]}", "guards": {"crates.json": [".json [\"json\",{\"crates\":[{\"weight\":\"number\"}]}]"]}, "stale": "", "tools": [], "asked": ""}, "one_shot": "learned/what-is-the-total-weight-in-crates-json-aed63f", "seal": "0895e4cf1adb0c57"}]',0);
INSERT INTO "recipes" VALUES('7f96928847cb3918d15c5e5ada339b592158e13fa534937151e2334bc097b8da',1,'r-831df7aa5d','[{"task": 1, "text": "Sort names.txt into sorted.txt", "program": {"code": "write_lines(\"sorted.txt\", sorted(read_lines(\"names.txt\")))", "preview": "names.txt: text:\nb\na", "guards": {"names.txt": [".txt [\"text\",\"any\"]"]}, "stale": "", "tools": [], "asked": ""}, "one_shot": "learned/sort-names-txt-into-sorted-txt-7c9750", "seal": "1d34e2e2dbb3760f"}]',0);
INSERT INTO "recipes" VALUES('762600ec8971a5021abe64e08ccfe83346c7555ea8618d1a24438be3a99775e4',1,'r-2a0b44c7d5','[{"task": 1, "text": "Tidy up this folder", "program": {"code": "import os\nappend_line(\"diary.txt\", \"tidied\")\nwrite_text(\"plan.txt\", \"new plan\\n\")\nos.remove(\"scrap.txt\")\nos.makedirs(\"archive\")\nos.rename(\"letter.txt\", \"archive/letter.txt\")", "preview": ".: folder with files like diary.txt", "guards": {".": [".txt [\"text\",\"any\"]"]}, "stale": "it holds ''diary.txt'', which comes from the data", "tools": [], "asked": ""}, "one_shot": "learned/tidy-up-this-folder-edc978", "seal": "84ec02d1dc83751c"}]',0);
INSERT INTO "recipes" VALUES('109952ba6a8187653707b6b1c00fc562d799a380e7e66de3842bfdf7f9fbd8e5',1,'r-4afba69e44','[{"task": 1, "text": "Tidy up this folder", "program": {"code": "import os\nappend_line(\"diary.txt\", \"tidied\")\nwrite_text(\"plan.txt\", \"new plan\\n\")\nos.remove(\"scrap.txt\")\nos.makedirs(\"archive\")\nos.rename(\"letter.txt\", \"archive/letter.txt\")", "preview": ".: folder with files like diary.txt", "guards": {".": [".txt [\"text\",\"any\"]"]}, "stale": "it holds ''diary.txt'', which comes from the data", "tools": [], "asked": ""}, "one_shot": "learned/tidy-up-this-folder-edc978", "seal": "84ec02d1dc83751c"}]',0);
INSERT INTO "recipes" VALUES('33f2f8c45c053aeeec46a9e167dcd8c3d4efb0dbb48622d893b4efbab4501495',1,'r-e9273e9d58','[{"task": 1, "text": "What is the sum of the numbers in n.txt?", "program": {"code": "print(sum(map(int, read_lines(\"n.txt\"))))", "preview": "n.txt: text:\n1\n2\n9", "guards": {"n.txt": [".txt [\"text\",\"any\"]"]}, "stale": "", "tools": [], "asked": ""}, "one_shot": "learned/what-is-the-sum-of-the-numbers-in-n-txt-2a790b", "seal": "c17cb10e38b8a974"}]',0);
INSERT INTO "recipes" VALUES('d6029490bca687bce7156bb00e6e1d0abf198d23d8e524c2da48e40a06fa98c7',1,'r-1a666c2915','[{"task": 1, "text": "And the largest number in n.txt?", "program": {"code": "print(max(map(int, read_lines(\"n.txt\"))))", "preview": "n.txt: text:\n1\n2\n9", "guards": {"n.txt": [".txt [\"text\",\"any\"]"]}, "stale": "", "tools": [], "asked": ""}, "one_shot": "learned/and-the-largest-number-in-n-txt-38676e", "seal": "9963ab89b206f001"}]',0);
INSERT INTO "recipes" VALUES('1dd3ca08347c219970223502c1aeb8f5eacb744441a1aaa84a3566dee500cf29',1,'r-5202e35825','[{"task": 1, "text": "Add the number of lines in inbox.txt to a running total, and print it", "program": {"code": "state[\"total\"] = state.get(\"total\", 0) + len(read_lines(\"inbox.txt\"))\nprint(state[\"total\"])", "preview": "inbox.txt: text:\na\nb", "guards": {"inbox.txt": [".txt [\"text\",\"any\"]"]}, "stale": "", "tools": [], "asked": ""}, "one_shot": "learned/add-the-number-of-lines-in-inbox-txt-to-a-runnin-9f1c23", "seal": "bdd9a8c3a5602fab"}]',0);
CREATE TABLE runs (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	id TEXT NOT NULL, 
	objective TEXT NOT NULL, 
	mode TEXT NOT NULL, 
	script TEXT, 
	settings TEXT NOT NULL, 
	workspace TEXT NOT NULL, 
	status TEXT NOT NULL, 
	answer TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	replayed BOOLEAN NOT NULL, 
	layer TEXT, 
	changed_files TEXT NOT NULL, 
	applied BOOLEAN NOT NULL, 
	usage TEXT NOT NULL, 
	epoch INTEGER NOT NULL, 
	started DOUBLE NOT NULL, 
	today DATE NOT NULL, 
	replay_key TEXT NOT NULL, 
	memory TEXT NOT NULL, 
	chat TEXT, 
	schedule TEXT, 
	state TEXT, 
	request TEXT, 
	replies TEXT NOT NULL, 
	writing TEXT NOT NULL, 
	detached BOOLEAN NOT NULL, 
	slow BOOLEAN NOT NULL, 
	resumes INTEGER, 
	applying BOOLEAN NOT NULL, 
	news BOOLEAN NOT NULL, 
	UNIQUE (id)
);
INSERT INTO "runs" VALUES(1,'r-5b716bcba2','What is the total amount in sales.csv?','run',NULL,'{"workspace": "/ROOT/workspaces/table", "sandbox": "bubblewrap", "max_tasks": 7}','/ROOT/workspaces/table','done','42','two programs agree',0,NULL,'[]',0,'{"model_calls": 2, "prompt_tokens": 320, "completion_tokens": 30, "model_seconds": 0.00450149599987526, "seconds": 14.782750125999883}',0,1.74099240228350782399e+09,'2025-03-03','a3825177ff764cfcafb59a7462a6323128dc88f1afc7233688cb8189ae55eecb','',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(2,'r-df8ab35c62','What is the total amount in sales.csv?','run',NULL,'{"workspace": "/ROOT/workspaces/table", "sandbox": "bubblewrap", "max_tasks": 7}','/ROOT/workspaces/table','done','42','replay of a confirmed program',1,NULL,'[]',0,'{"model_calls": 0, "prompt_tokens": 0, "completion_tokens": 0, "model_seconds": 0, "seconds": 1.011452984000016}',0,1.74099241711542630198e+09,'2025-03-03','a3825177ff764cfcafb59a7462a6323128dc88f1afc7233688cb8189ae55eecb','',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(3,'r-c767f0b04f','What is the total amount in sales.csv?','run',NULL,'{"workspace": "/ROOT/workspaces/table", "sandbox": "bubblewrap", "max_tasks": 7}','/ROOT/workspaces/table','queued','','',0,NULL,'[]',0,'{}',0,1.74099241815762853622e+09,'2025-03-03','a3825177ff764cfcafb59a7462a6323128dc88f1afc7233688cb8189ae55eecb','',NULL,NULL,NULL,NULL,'{}','[]',1,0,0,0,1);
INSERT INTO "runs" VALUES(4,'r-b19597128c','How many lines have the files in logs in all?','run',NULL,'{"workspace": "/ROOT/workspaces/folder", "sandbox": "bubblewrap", "max_tasks": 7}','/ROOT/workspaces/folder','done','3','two programs agree',0,NULL,'[]',0,'{"model_calls": 2, "prompt_tokens": 286, "completion_tokens": 38, "model_seconds": 0.004940237000027992, "seconds": 1.7843695879998904}',0,1.74099241818691658975e+09,'2025-03-03','e33b4d270711649b7faf20ba86eb9685f0cb0158245b48c0da8c3f955130e9b6','',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(5,'r-4af27c4f97','Rename the .jpeg files in photos to .jpg','run',NULL,'{"workspace": "/ROOT/workspaces/rename", "sandbox": "bubblewrap", "max_tasks": 7}','/ROOT/workspaces/rename','done','','two programs agree',0,NULL,'["photos/a.jpeg", "photos/a.jpg", "photos/b.jpeg", "photos/b.jpg"]',1,'{"model_calls": 2, "prompt_tokens": 311, "completion_tokens": 54, "model_seconds": 0.006511487999887322, "seconds": 1.5676957410000796}',0,1.74099241999687170978e+09,'2025-03-03','254455d06a71b0a1f9de896d405d9bd861eccfba0019de9a51cfe87b68e6d8bb','',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(6,'r-98df39ab27','Delete the .tmp files in cache','run',NULL,'{"workspace": "/ROOT/workspaces/deletion", "sandbox": "bubblewrap", "max_tasks": 7}','/ROOT/workspaces/deletion','done','','two programs agree',0,NULL,'["cache/a.tmp", "cache/b.tmp"]',1,'{"model_calls": 2, "prompt_tokens": 291, "completion_tokens": 42, "model_seconds": 0.0031336249999185384, "seconds": 1.1644935930000884}',0,1740992421.60391,'2025-03-03','d9847587475a1b07901fee00593eff1ffa90d3002ada8337cb46741dd296899d','',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(7,'r-05192afa6c','What is the total weight in crates.json?','run',NULL,'{"workspace": "/ROOT/workspaces/versions", "sandbox": "bubblewrap", "max_tasks": 7}','/ROOT/workspaces/versions','done','5','two programs agree',0,NULL,'[]',0,'{"model_calls": 2, "prompt_tokens": 327, "completion_tokens": 36, "model_seconds": 0.0003148490000057791, "seconds": 1.0514186810000865}',0,1.7409924228111419678e+09,'2025-03-03','9c050ed1e6626ff1d222e4919cc5e8b9de515c20be26582afe3e3bd4be8963bf','',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(8,'r-a91c0a521e','What is the total weight in crates.json?','run',NULL,'{"workspace": "/ROOT/workspaces/versions", "sandbox": "bubblewrap", "max_tasks": 7}','/ROOT/workspaces/versions','done','9','two programs agree',0,NULL,'[]',0,'{"model_calls": 2, "prompt_tokens": 314, "completion_tokens": 42, "model_seconds": 0.00042651899980228336, "seconds": 1.0494715759998599}',0,1.7409924238821754455e+09,'2025-03-03','9c050ed1e6626ff1d222e4919cc5e8b9de515c20be26582afe3e3bd4be8963bf','',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(9,'r-831df7aa5d','Sort names.txt into sorted.txt','run',NULL,'{"workspace": "/ROOT/workspaces/checked", "memory_name": "office", "sandbox": "bubblewrap", "max_tasks": 7, "check": "sort -c sorted.txt"}','/ROOT/workspaces/checked','done','','the check passed',0,NULL,'["sorted.txt"]',1,'{"model_calls": 1, "prompt_tokens": 128, "completion_tokens": 18, "model_seconds": 0.0019514729999627889, "seconds": 8.60249123299991}',0,1.74099242497983765602e+09,'2025-03-03','7f96928847cb3918d15c5e5ada339b592158e13fa534937151e2334bc097b8da','office',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(10,'r-2a0b44c7d5','Tidy up this folder','run',NULL,'{"workspace": "/ROOT/workspaces/applied", "sandbox": "bubblewrap", "max_tasks": 7, "check": "test -d archive"}','/ROOT/workspaces/applied','done','','the check passed',0,NULL,'["archive/letter.txt", "diary.txt", "letter.txt", "plan.txt", "scrap.txt"]',1,'{"model_calls": 1, "prompt_tokens": 130, "completion_tokens": 46, "model_seconds": 0.004258029999846258, "seconds": 1.2021937299998626}',0,1.74099243361720967294e+09,'2025-03-03','762600ec8971a5021abe64e08ccfe83346c7555ea8618d1a24438be3a99775e4','',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(11,'r-4afba69e44','Tidy up this folder','run',NULL,'{"workspace": "/ROOT/workspaces/undone", "sandbox": "bubblewrap", "max_tasks": 7, "check": "test -d archive"}','/ROOT/workspaces/undone','done','','the check passed',0,NULL,'["archive/letter.txt", "diary.txt", "letter.txt", "plan.txt", "scrap.txt"]',0,'{"model_calls": 1, "prompt_tokens": 135, "completion_tokens": 46, "model_seconds": 0.0002763970001069538, "seconds": 1.2067676409999422}',0,1.74099243486012220387e+09,'2025-03-03','109952ba6a8187653707b6b1c00fc562d799a380e7e66de3842bfdf7f9fbd8e5','',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(12,'r-d09cfdc12f','Tidy up this folder','run',NULL,'{"workspace": "/ROOT/workspaces/dry run", "sandbox": "bubblewrap", "max_tasks": 7, "check": "test -d archive", "dry_run": true}','/ROOT/workspaces/dry run','done','','the check passed; nothing is applied until `apply r-d09cfdc12f` (--dry-run)',0,'ae8d55353d30','["archive/letter.txt", "diary.txt", "letter.txt", "plan.txt", "scrap.txt"]',0,'{"model_calls": 1, "prompt_tokens": 135, "completion_tokens": 46, "model_seconds": 0.00036964200012334913, "seconds": 0.9750580099998842}',0,1.74099243627152943606e+09,'2025-03-03','03233044e0e0d00036a69fbc13d3ae1851c65cf19b186e992296e40a8af6646f','',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(13,'r-ca41497333','Make plan.txt louder','run',NULL,'{"workspace": "/ROOT/workspaces/rewrite", "sandbox": "bubblewrap", "max_tasks": 7}','/ROOT/workspaces/rewrite','waiting','','programs disagree; rival results: other file contents; nothing is applied until `apply r-ca41497333` (plan.txt would be rewritten)',0,'63ae17b95a20','["plan.txt"]',0,'{"model_calls": 6, "prompt_tokens": 597, "completion_tokens": 114, "model_seconds": 0.0010946300001251075, "seconds": 2.5759935890000634}',0,1.74099243727929019927e+09,'2025-03-03','8bf16c493cbde943a0e29a0d5d338fe13a0e5555bc0587930d997a8beb61cafa','',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(14,'r-5a37236383','What is the sum of the numbers in n.txt?','run',NULL,'{"workspace": "/ROOT/workspaces/unconfirmed", "sandbox": "bubblewrap", "max_tasks": 7}','/ROOT/workspaces/unconfirmed','unconfirmed','3','programs disagree; rival results: 4, 5, 6, 7, 8',0,NULL,'[]',0,'{"model_calls": 6, "prompt_tokens": 794, "completion_tokens": 84, "model_seconds": 0.0010111330000199814, "seconds": 2.5894956009999532}',0,1.74099243989773273463e+09,'2025-03-03','91ee92d8cb031b62fff99e746026192a4499b349dc46cfe9430033e3ce42065f','',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(15,'r-a58255937e','What is the sum of the numbers in n.txt?','run',NULL,'{"workspace": "/ROOT/workspaces/failed", "sandbox": "bubblewrap", "max_tasks": 7}','/ROOT/workspaces/failed','failed','','no program worked in 6 attempts: ZeroDivisionError: division by zero',0,NULL,'[]',0,'{"model_calls": 6, "prompt_tokens": 794, "completion_tokens": 36, "model_seconds": 0.01877051599990409, "seconds": 0.8234729149999112}',0,1.74099244252357864383e+09,'2025-03-03','ec7ce85d753835b576a8a127d8a23c27a615797f4eb63706cb415a9bc36359f9','',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(16,'r-0393f867de','1. Write 5 to a.txt
2. Write 6 to b.txt
3. Write 7 to c.txt','run',NULL,'{"workspace": "/ROOT/workspaces/stopped", "sandbox": "bubblewrap", "max_tasks": 1}','/ROOT/workspaces/stopped','stopped','','the budget of 1 tasks ran out',0,'3b28d061adb9','["a.txt"]',0,'{"model_calls": 2, "prompt_tokens": 227, "completion_tokens": 18, "model_seconds": 0.009332609000011871, "seconds": 1.4656701209999028}',0,1.74099244338591718677e+09,'2025-03-03','84562a66000587653ffbffabff1dbc36b001407b82d7e00afee94e88b2287efc','',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(17,'r-92333bbb1d','1. Write 5 to a.txt
2. Write 6 to b.txt
3. Write 7 to c.txt','run',NULL,'{"workspace": "/ROOT/workspaces/steered", "sandbox": "bubblewrap", "max_tasks": 1}','/ROOT/workspaces/steered','stopped','','the budget of 1 tasks ran out',0,'a6e4b32ce52e','["a.txt"]',0,'{"model_calls": 2, "prompt_tokens": 227, "completion_tokens": 18, "model_seconds": 0.013716884999894319, "seconds": 1.1540931749998435}',0,1.74099244490055203443e+09,'2025-03-03','009a06564c3eea037a7063859bf0c797bec16053324e0f58872f404b05b59123','',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(18,'r-9787a50772','1. Write 5 to a.txt
2. Write 6 to b.txt
3. Write 7 to c.txt','run',NULL,'{"workspace": "/ROOT/workspaces/cancelled", "sandbox": "bubblewrap", "max_tasks": 1}','/ROOT/workspaces/cancelled','cancelled','','the user cancelled it',0,NULL,'[]',0,'{"model_calls": 2, "prompt_tokens": 227, "completion_tokens": 18, "model_seconds": 0.00430772300001081, "seconds": 1.4882547649999651}',1,1.74099244613326406471e+09,'2025-03-03','4a47a849280d1f24ed48d076195aae955044a5310a9998b50b47c75bd4d89c05','',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(19,'r-f2f2929714','1. Write 5 to a.txt
2. Write 6 to b.txt
3. Write 7 to c.txt','run',NULL,'{"workspace": "/ROOT/workspaces/interrupted", "sandbox": "bubblewrap", "max_tasks": 7}','/ROOT/workspaces/interrupted','stopped','','it was interrupted',0,'e465c66a59d0','["a.txt"]',0,'{"model_calls": 2, "prompt_tokens": 227, "completion_tokens": 18, "model_seconds": 0.0017273139999360865, "seconds": 1.841620629999852}',0,1.74099244768733191495e+09,'2025-03-03','c594655d7e42b61c3ade07d4f981064f9f6386f4489ce866c7d59dde360f9277','',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(20,'r-c5e90b6d88','Order tea and rice with send_order','run',NULL,'{"workspace": "/ROOT/workspaces/approval", "sandbox": "bubblewrap", "max_tasks": 7}','/ROOT/workspaces/approval','waiting','','`approve r-c5e90b6d88` allows send_order("rice")',0,NULL,'[]',0,'{"model_calls": 1, "prompt_tokens": 92, "completion_tokens": 14, "model_seconds": 0.00020603500001925568, "seconds": 1.3547390119999818}',1,1.74099244954769182209e+09,'2025-03-03','8dc57952afa60e967bd4801cdd5c3d63fe0137f775fc9cdb3b4dc6bbd8eb03a9','',NULL,NULL,NULL,'3f017b94ee3982180d519c2db565ef30','{"63cd204e4af1ef7e13dc56f43a80e339a6ab6f09048459ac3834971df5d57d69": {"text": "```python\nsend_order(\"tea\")\nprint(send_order(\"rice\"))\n```", "prompt_tokens": 92, "completion_tokens": 14, "cut_off": false}}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(21,'r-6a76f70d60','Grow the shop','run',NULL,'{"workspace": "/ROOT/workspaces/stalled", "first_task": "Print a name", "sandbox": "bubblewrap", "max_tasks": 7}','/ROOT/workspaces/stalled','stopped','Lantern','no progress: the model proposes only tasks that it has had already',0,'91200a0c63b9','[]',0,'{"model_calls": 7, "prompt_tokens": 770, "completion_tokens": 64, "model_seconds": 0.005838168999844129, "seconds": 1.0618752440000208}',0,1.74099245099156761176e+09,'2025-03-03','0407c8fe9cf2ba7f5b525f2ece97bf70e7fb271c0d624d34ff24f6ac00efa672','',NULL,NULL,'{}',NULL,'{"a9561da602a08a9836cf3d7fd06704fbc7ffdaad14b63f15fda7c33c2bfc8ed3": {"text": "{\"finish\": false, \"add\": [\"Print a name\"]}", "prompt_tokens": 75, "completion_tokens": 10, "cut_off": false}}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(22,'r-e9273e9d58','What is the sum of the numbers in n.txt?','ask',NULL,'{"workspace": "/ROOT/workspaces/chat", "sandbox": "bubblewrap", "max_tasks": 7}','/ROOT/workspaces/chat','done','12','two programs agree',0,NULL,'[]',0,'{"model_calls": 2, "prompt_tokens": 265, "completion_tokens": 26, "model_seconds": 0.0003405070001463173, "seconds": 1.4487004079999224}',0,1.74099245208399772645e+09,'2025-03-03','33f2f8c45c053aeeec46a9e167dcd8c3d4efb0dbb48622d893b4efbab4501495','','c-bd94c80bfa',NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(23,'r-1a666c2915','And the largest number in n.txt?','ask',NULL,'{"workspace": "/ROOT/workspaces/chat", "sandbox": "bubblewrap", "max_tasks": 7}','/ROOT/workspaces/chat','done','9','two programs agree',0,NULL,'[]',0,'{"model_calls": 2, "prompt_tokens": 264, "completion_tokens": 26, "model_seconds": 0.007104839000021457, "seconds": 1.6014093759999923}',0,1.74099245359470248227e+09,'2025-03-03','d6029490bca687bce7156bb00e6e1d0abf198d23d8e524c2da48e40a06fa98c7','','c-bd94c80bfa',NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(24,'r-65db617b4c','try script','try','remember("The spare key is under the blue pot.")','{"workspace": "/ROOT/workspaces/note", "sandbox": "bubblewrap", "max_tasks": 7}','/ROOT/workspaces/note','done','','the script exited cleanly',0,NULL,'[]',0,'{"model_calls": 0, "prompt_tokens": 0, "completion_tokens": 0, "model_seconds": 0, "seconds": 0.2794353829999636}',0,1.74099245525505757332e+09,'2025-03-03','4e737b87a387b1830e09a3033b86bda1daee90676cbaabe67384ef59f4774370','',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
INSERT INTO "runs" VALUES(25,'r-5202e35825','Add the number of lines in inbox.txt to a running total, and print it','run',NULL,'{"workspace": "/ROOT/workspaces/schedule"}','/ROOT/workspaces/schedule','done','2','two programs agree',0,NULL,'[]',0,'{"model_calls": 2, "prompt_tokens": 307, "completion_tokens": 52, "model_seconds": 0.006358021000096414, "seconds": 1.6653659379999226}',0,1.74099245564012360576e+09,'2025-03-03','1dd3ca08347c219970223502c1aeb8f5eacb744441a1aaa84a3566dee500cf29','',NULL,'tally','{"total": 2}',NULL,'{}','[]',0,0,NULL,0,1);
INSERT INTO "runs" VALUES(26,'r-4f00418c29','Add the number of lines in inbox.txt to a running total, and print it','run',NULL,'{"workspace": "/ROOT/workspaces/schedule"}','/ROOT/workspaces/schedule','done','4','replay of a confirmed program',1,NULL,'[]',0,'{"model_calls": 0, "prompt_tokens": 0, "completion_tokens": 0, "model_seconds": 0, "seconds": 0.4069964909999726}',0,1.74099245738587784767e+09,'2025-03-03','1dd3ca08347c219970223502c1aeb8f5eacb744441a1aaa84a3566dee500cf29','',NULL,'tally','{"total": 4}',NULL,'{}','[]',0,0,NULL,0,1);
INSERT INTO "runs" VALUES(27,'r-f65d169e15','1. Write 5 to a.txt
2. Write 6 to b.txt
3. Write 7 to c.txt','run',NULL,'{"workspace": "/ROOT/workspaces/killed", "sandbox": "bubblewrap", "max_tasks": 7}','/ROOT/workspaces/killed','running','','',0,'6cc65c445288','[]',0,'{"model_calls": 2, "prompt_tokens": 227, "completion_tokens": 18, "model_seconds": 0.021499252000012348, "seconds": 6.575069582999959}',0,1.74099246018207192421e+09,'2025-03-03','07e6dc337a5921deca0e37bc2e83bec1e1e34241aad198bf759917cadc5f8322','',NULL,NULL,'{}',NULL,'{}','[]',0,0,NULL,0,0);
CREATE TABLE schedules (
	name TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	expression TEXT NOT NULL, 
	zone TEXT NOT NULL, 
	created DOUBLE NOT NULL, 
	request TEXT NOT NULL, 
	due DOUBLE, 
	paused TEXT NOT NULL, 
	failures INTEGER NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "schedules" VALUES('tally','cron','0 18 * * 1-5','Europe/Paris',1740992455.0,'{"objective": "Add the number of lines in inbox.txt to a running total, and print it", "mode": "run", "workspace": "/ROOT/workspaces/schedule", "settings": {"workspace": "/ROOT/workspaces/schedule"}, "replay_key": "1dd3ca08347c219970223502c1aeb8f5eacb744441a1aaa84a3566dee500cf29", "memory": ""}',1741021200.0,'',0);
INSERT INTO "schedules" VALUES('resting','every','2h','UTC',1740992457.0,'{"objective": "What is 6*7?", "mode": "run", "workspace": "/ROOT/workspaces/schedule", "settings": {"workspace": "/ROOT/workspaces/schedule"}, "replay_key": "0e003bd6719ef1489f5138795c2125a4f852e069faae69bea1575e0310bc2ebb", "memory": ""}',NULL,'the user paused it',0);
CREATE TABLE tasks (
	run TEXT NOT NULL, 
	id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	status TEXT NOT NULL, 
	proposed BOOLEAN NOT NULL, 
	answer TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	changed_files TEXT NOT NULL, 
	sources TEXT NOT NULL, 
	program TEXT, 
	checked BOOLEAN NOT NULL, 
	reviewed BOOLEAN NOT NULL, 
	PRIMARY KEY (run, id), 
	FOREIGN KEY(run) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "tasks" VALUES('r-5b716bcba2',1,0,'What is the total amount in sales.csv?','done',0,'42','two programs agree','[]','[]','{"code": "print(read_table(\"sales.csv\")[\"amount\"].sum())", "preview": "sales.csv: table with columns region (text, e.g. N), amount (int)", "guards": {"sales.csv": [".csv [\"table\",{\"amount\":\"number\",\"region\":\"text\"}]"]}, "stale": "", "tools": [], "asked": ""}',0,1);
INSERT INTO "tasks" VALUES('r-df8ab35c62',1,0,'What is the total amount in sales.csv?','done',0,'42','replay of a confirmed program','[]','[]','{"code": "print(read_table(\"sales.csv\")[\"amount\"].sum())", "preview": "sales.csv: table with columns region (text, e.g. N), amount (int)", "guards": {"sales.csv": [".csv [\"table\",{\"amount\":\"number\",\"region\":\"text\"}]"]}, "stale": "", "tools": [], "asked": ""}',0,1);
INSERT INTO "tasks" VALUES('r-b19597128c',1,0,'How many lines have the files in logs in all?','done',0,'3','two programs agree','[]','[]','{"code": "print(sum(len(read_lines(path)) for path in list_files(\"logs\")))", "preview": "logs: folder with files like a.log", "guards": {"logs": [".log [\"text\",\"any\"]"]}, "stale": "", "tools": [], "asked": ""}',0,1);
INSERT INTO "tasks" VALUES('r-4af27c4f97',1,0,'Rename the .jpeg files in photos to .jpg','done',0,'','two programs agree','["photos/a.jpeg", "photos/a.jpg", "photos/b.jpeg", "photos/b.jpg"]','[]','{"code": "import os\nfor path in list_files(\"photos\", \"*.jpeg\"):\n    os.rename(path, str(path)[:-4] + \"jpg\")", "preview": "photos: folder with files like a.jpeg, list.txt", "guards": {"photos": [".jpeg [\"broken\",\"any\"]"]}, "stale": "", "tools": [], "asked": ""}',0,1);
INSERT INTO "tasks" VALUES('r-98df39ab27',1,0,'Delete the .tmp files in cache','done',0,'','two programs agree','["cache/a.tmp", "cache/b.tmp"]','[]','{"code": "import os\nfor path in list_files(\"cache\", \"*.tmp\"):\n    os.remove(path)", "preview": "cache: folder with files like a.tmp, keep.txt", "guards": {"cache": [".tmp [\"text\",\"any\"]"]}, "stale": "", "tools": [], "asked": ""}',0,1);
INSERT INTO "tasks" VALUES('r-05192afa6c',1,0,'What is the total weight in crates.json?','done',0,'5','two programs agree','[]','[]','{"code": "print(sum(row[\"weight\"] for row in read_json(\"crates.json\")))", "preview": "crates.json: JSON: [{\"weight\": 2}, ...]", "guards": {"crates.json": [".json [\"json\",[{\"weight\":\"number\"}]]"]}, "stale": "", "tools": [], "asked": ""}',0,1);
INSERT INTO "tasks" VALUES('r-a91c0a521e',1,0,'What is the total weight in crates.json?','done',0,'9','two programs agree','[]','[]','{"code": "print(sum(row[\"weight\"] for row in read_json(\"crates.json\")[\"crates\"]))", "preview": "crates.json: JSON: {\"crates\": [{\"weight\": 4}, ...]}", "guards": {"crates.json": [".json [\"json\",{\"crates\":[{\"weight\":\"number\"}]}]"]}, "stale": "", "tools": [], "asked": ""}',0,1);
INSERT INTO "tasks" VALUES('r-831df7aa5d',1,0,'Sort names.txt into sorted.txt','done',0,'','the check passed','["sorted.txt"]','[]','{"code": "write_lines(\"sorted.txt\", sorted(read_lines(\"names.txt\")))", "preview": "names.txt: text:\nb\na", "guards": {"names.txt": [".txt [\"text\",\"any\"]"]}, "stale": "", "tools": [], "asked": ""}',1,1);
INSERT INTO "tasks" VALUES('r-2a0b44c7d5',1,0,'Tidy up this folder','done',0,'','the check passed','["archive/letter.txt", "diary.txt", "letter.txt", "plan.txt", "scrap.txt"]','[]','{"code": "import os\nappend_line(\"diary.txt\", \"tidied\")\nwrite_text(\"plan.txt\", \"new plan\\n\")\nos.remove(\"scrap.txt\")\nos.makedirs(\"archive\")\nos.rename(\"letter.txt\", \"archive/letter.txt\")", "preview": ".: folder with files like diary.txt", "guards": {".": [".txt [\"text\",\"any\"]"]}, "stale": "it holds ''diary.txt'', which comes from the data", "tools": [], "asked": ""}',1,1);
INSERT INTO "tasks" VALUES('r-4afba69e44',1,0,'Tidy up this folder','done',0,'','the check passed','["archive/letter.txt", "diary.txt", "letter.txt", "plan.txt", "scrap.txt"]','[]','{"code": "import os\nappend_line(\"diary.txt\", \"tidied\")\nwrite_text(\"plan.txt\", \"new plan\\n\")\nos.remove(\"scrap.txt\")\nos.makedirs(\"archive\")\nos.rename(\"letter.txt\", \"archive/letter.txt\")", "preview": ".: folder with files like diary.txt", "guards": {".": [".txt [\"text\",\"any\"]"]}, "stale": "it holds ''diary.txt'', which comes from the data", "tools": [], "asked": ""}',1,1);
INSERT INTO "tasks" VALUES('r-d09cfdc12f',1,0,'Tidy up this folder','done',0,'','the check passed','["archive/letter.txt", "diary.txt", "letter.txt", "plan.txt", "scrap.txt"]','[]','{"code": "import os\nappend_line(\"diary.txt\", \"tidied\")\nwrite_text(\"plan.txt\", \"new plan\\n\")\nos.remove(\"scrap.txt\")\nos.makedirs(\"archive\")\nos.rename(\"letter.txt\", \"archive/letter.txt\")", "preview": ".: folder with files like diary.txt", "guards": {".": [".txt [\"text\",\"any\"]"]}, "stale": "it holds ''diary.txt'', which comes from the data", "tools": [], "asked": ""}',1,1);
INSERT INTO "tasks" VALUES('r-ca41497333',1,0,'Make plan.txt louder','unconfirmed',0,'','programs disagree; rival results: other file contents','["plan.txt"]','[]','{"code": "write_text(\"plan.txt\", read_text(\"plan.txt\").upper() + \"!\" * 0)", "preview": "", "guards": {}, "stale": "", "tools": [], "asked": ""}',0,1);
INSERT INTO "tasks" VALUES('r-5a37236383',1,0,'What is the sum of the numbers in n.txt?','unconfirmed',0,'3','programs disagree; rival results: 4, 5, 6, 7, 8','[]','[]','{"code": "print(sum(map(int, read_lines(\"n.txt\"))) + 0)", "preview": "n.txt: text:\n1\n2", "guards": {"n.txt": [".txt [\"text\",\"any\"]"]}, "stale": "", "tools": [], "asked": ""}',0,1);
INSERT INTO "tasks" VALUES('r-a58255937e',1,0,'What is the sum of the numbers in n.txt?','failed',0,'','no program worked in 6 attempts: ZeroDivisionError: division by zero','[]','[]',NULL,0,0);
INSERT INTO "tasks" VALUES('r-0393f867de',1,0,'Write 5 to a.txt','done',0,'','two programs agree','["a.txt"]','[]','{"code": "write_text(\"a.txt\", \"5\")", "preview": "", "guards": {}, "stale": "", "tools": [], "asked": ""}',0,1);
INSERT INTO "tasks" VALUES('r-0393f867de',2,1,'Write 6 to b.txt','queued',0,'','','[]','[]',NULL,0,0);
INSERT INTO "tasks" VALUES('r-0393f867de',3,2,'Write 7 to c.txt','queued',0,'','','[]','[]',NULL,0,0);
INSERT INTO "tasks" VALUES('r-92333bbb1d',1,0,'Write 5 to a.txt','done',0,'','two programs agree','["a.txt"]','[]','{"code": "write_text(\"a.txt\", \"5\")", "preview": "", "guards": {}, "stale": "", "tools": [], "asked": ""}',0,1);
INSERT INTO "tasks" VALUES('r-92333bbb1d',2,1,'Write 6 to b.txt','queued',0,'','','[]','[]',NULL,0,0);
INSERT INTO "tasks" VALUES('r-92333bbb1d',3,2,'Write 7 to c.txt','queued',0,'','','[]','[]',NULL,0,0);
INSERT INTO "tasks" VALUES('r-9787a50772',1,0,'Write 5 to a.txt','done',0,'','two programs agree','["a.txt"]','[]','{"code": "write_text(\"a.txt\", \"5\")", "preview": "", "guards": {}, "stale": "", "tools": [], "asked": ""}',0,1);
INSERT INTO "tasks" VALUES('r-9787a50772',2,1,'Write 6 to b.txt','queued',0,'','','[]','[]',NULL,0,0);
INSERT INTO "tasks" VALUES('r-9787a50772',3,2,'Write 7 to c.txt','queued',0,'','','[]','[]',NULL,0,0);
INSERT INTO "tasks" VALUES('r-f2f2929714',1,0,'Write 5 to a.txt','done',0,'','two programs agree','["a.txt"]','[]','{"code": "write_text(\"a.txt\", \"5\")", "preview": "", "guards": {}, "stale": "", "tools": [], "asked": ""}',0,1);
INSERT INTO "tasks" VALUES('r-f2f2929714',2,1,'Write 6 to b.txt','queued',0,'','','[]','[]',NULL,0,0);
INSERT INTO "tasks" VALUES('r-f2f2929714',3,2,'Write 7 to c.txt','queued',0,'','','[]','[]',NULL,0,0);
INSERT INTO "tasks" VALUES('r-c5e90b6d88',1,0,'Order tea and rice with send_order','queued',0,'','','[]','[]',NULL,0,0);
INSERT INTO "tasks" VALUES('r-6a76f70d60',1,0,'Print a name','unconfirmed',0,'Lantern','The result is the model''s own words, and was not computed','[]','[]','{"code": "print(\"Lantern\")", "preview": "", "guards": {}, "stale": "", "tools": [], "asked": ""}',0,1);
INSERT INTO "tasks" VALUES('r-6a76f70d60',2,1,'Print a name','dropped',1,'','a repeat','[]','[]',NULL,0,0);
INSERT INTO "tasks" VALUES('r-e9273e9d58',1,0,'What is the sum of the numbers in n.txt?','done',0,'12','two programs agree','[]','[]','{"code": "print(sum(map(int, read_lines(\"n.txt\"))))", "preview": "n.txt: text:\n1\n2\n9", "guards": {"n.txt": [".txt [\"text\",\"any\"]"]}, "stale": "", "tools": [], "asked": ""}',0,1);
INSERT INTO "tasks" VALUES('r-1a666c2915',1,0,'And the largest number in n.txt?','done',0,'9','two programs agree','[]','[]','{"code": "print(max(map(int, read_lines(\"n.txt\"))))", "preview": "n.txt: text:\n1\n2\n9", "guards": {"n.txt": [".txt [\"text\",\"any\"]"]}, "stale": "", "tools": [], "asked": ""}',0,1);
INSERT INTO "tasks" VALUES('r-65db617b4c',1,0,'try script','done',0,'','the script exited cleanly','[]','[]',NULL,0,1);
INSERT INTO "tasks" VALUES('r-5202e35825',1,0,'Add the number of lines in inbox.txt to a running total, and print it','done',0,'2','two programs agree','[]','[]','{"code": "state[\"total\"] = state.get(\"total\", 0) + len(read_lines(\"inbox.txt\"))\nprint(state[\"total\"])", "preview": "inbox.txt: text:\na\nb", "guards": {"inbox.txt": [".txt [\"text\",\"any\"]"]}, "stale": "", "tools": [], "asked": ""}',0,1);
INSERT INTO "tasks" VALUES('r-4f00418c29',1,0,'Add the number of lines in inbox.txt to a running total, and print it','done',0,'4','replay of a confirmed program','[]','[]','{"code": "state[\"total\"] = state.get(\"total\", 0) + len(read_lines(\"inbox.txt\"))\nprint(state[\"total\"])", "preview": "inbox.txt: text:\na\nb", "guards": {"inbox.txt": [".txt [\"text\",\"any\"]"]}, "stale": "", "tools": [], "asked": ""}',0,1);
INSERT INTO "tasks" VALUES('r-f65d169e15',1,0,'Write 5 to a.txt','done',0,'','two programs agree','["a.txt"]','[]','{"code": "write_text(\"a.txt\", \"5\")", "preview": "", "guards": {}, "stale": "", "tools": [], "asked": ""}',0,1);
INSERT INTO "tasks" VALUES('r-f65d169e15',2,1,'Write 6 to b.txt','queued',0,'','','[]','[]',NULL,0,0);
INSERT INTO "tasks" VALUES('r-f65d169e15',3,2,'Write 7 to c.txt','queued',0,'','','[]','[]',NULL,0,0);
CREATE TABLE turns (
	workspace TEXT NOT NULL, 
	number BIGINT NOT NULL, 
	run TEXT, 
	process TEXT NOT NULL, 
	expires DOUBLE NOT NULL, 
	PRIMARY KEY (workspace)
);
CREATE TABLE workers (
	process TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	host TEXT NOT NULL, 
	pid INTEGER NOT NULL, 
	started DOUBLE NOT NULL, 
	seen DOUBLE NOT NULL, 
	expires DOUBLE NOT NULL, 
	runs TEXT NOT NULL, 
	PRIMARY KEY (process)
);
CREATE INDEX ix_runs_status ON runs (status);
CREATE INDEX ix_runs_schedule ON runs (schedule, number);
CREATE INDEX ix_runs_chat ON runs (chat);
CREATE INDEX ix_runs_news ON runs (news);
CREATE INDEX ix_events_kind ON events (kind, number);
CREATE INDEX ix_events_run ON events (run);
CREATE INDEX ix_orders_run ON orders (run);
CREATE INDEX ix_schedules_due ON schedules (due);
CREATE UNIQUE INDEX ix_one_shots_name ON one_shots (memory, name);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',27);
INSERT INTO "sqlite_sequence" VALUES('events',277);
INSERT INTO "sqlite_sequence" VALUES('orders',3);
INSERT INTO "sqlite_sequence" VALUES('notes',1);
COMMIT;
