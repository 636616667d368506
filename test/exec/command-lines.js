// Real command lines, each with the tree that it starts from. What is left of the clock's readings is cleared away.
const TEXTS = `mkdir -p src/lib docs empty; printf 'one\\ntwo\\n' > src/a.txt; echo three > src/lib/b.txt; echo doc > docs/c.md; ln -s src/a.txt link`;
const LINKED = `${TEXTS}; ln src/a.txt twin; ln src/lib/b.txt docs/twin`;
const GIT_SETTINGS = `export GIT_AUTHOR_DATE='2001-01-01 00:00Z' GIT_COMMITTER_DATE='2001-01-01 00:00Z'`;
const REPOSITORY = `${TEXTS}; ${GIT_SETTINGS}; git init -qb main; git config user.name Test; git config user.email test@example.com
  git config pack.threads 1; git add .; git commit -qm first; git checkout -qb other; echo new > docs/d.md; git rm -qr src/lib; git add .; git commit -qm second; git checkout -q main`;
// The index holds inode numbers and change times, which no two runs share.
const git = (line) => [
  REPOSITORY,
  `${GIT_SETTINGS}; ${line}; git ls-files -s; git status -s; find . -name index -path '*.git/*' -delete`,
];
const PACKAGE = `mkdir -p package/bin; echo '{"name":"p","version":"1.0.0","bin":{"p":"bin/p.js"}}' > package/package.json; echo 1 > package/bin/p.js
  tar --sort=name --mtime=2001-01-01 -cf - package | gzip -n > p.tgz; rm -r package; echo '{"name":"app"}' > package.json`;
const NPM = "npm --offline --silent --no-audit --no-fund --no-update-notifier";
const ARCHIVE = `${LINKED}; chmod 555 docs; tar --mtime=1999-01-01 -cf all.tar src docs link twin`;
const MAKEFILE = `${TEXTS}; printf 'out/all: src/a.txt\\n\\tmkdir -p out && cat $< > $@\\nclean:\\n\\trm -rf docs empty\\n' > Makefile`;
const DATABASE = `sqlite3 data.db 'create table t (n); insert into t values (1), (2)'`;
const python = (code, tree = TEXTS) => [tree, `python3 -Bc 'import os, shutil\n${code}'`];

export const COMMAND_LINES = {
  "a folder rename whose error is swallowed": python(`try: os.rename("src", "code")\nexcept OSError: pass`),
  "a write through a hard link": [LINKED, "echo more >> twin"],
  "a folder that is removed and made again": [TEXTS, "rm -r src; mkdir -p src/lib; echo new > src/a.txt"],
  "writes in read-only folders": [
    `${TEXTS}; chmod 555 src/lib docs`,
    "chmod u+w docs; echo x > docs/x; chmod u-w docs; mkdir new; echo y > new/y; chmod 555 new; chmod -R u+w src; rm -r src",
  ],
  "git commit": git("echo x >> src/a.txt; git commit -qam third"),
  "git checkout": git("git checkout -q other"),
  "git mv of a folder": git("git mv src code"),
  "git merge": git("git merge -q other"),
  "git reset and clean": git("echo junk > junk; git reset -q --hard other; git clean -qfd"),
  "git rebase": git("echo x > x; git add x; git commit -qm x; git rebase -q other"),
  "git repack": git("git repack -qad; git pack-refs --all"),
  "git init": [TEXTS, "git init -qb main"],
  "npm install from a tarball": [PACKAGE, `${NPM} install ./p.tgz`],
  "npm uninstall": [`${PACKAGE}; ${NPM} install ./p.tgz`, `${NPM} uninstall p`],
  "sed -i": [TEXTS, "sed -i s/o/0/ src/a.txt docs/c.md"],
  "sed -i with a backup, on a hard link": [LINKED, "sed -i.bak s/o/0/ twin"],
  "sed -i on a symbolic link": [TEXTS, "sed -i s/o/0/ link"],
  "tar -x into a new folder": [ARCHIVE, "mkdir out; tar -xf all.tar -C out"],
  "tar -x over what is there": [ARCHIVE, "tar -xf all.tar src link twin"],
  "tar --remove-files": [TEXTS, "tar --sort=name -cf all.tar --remove-files src"],
  "rsync -aH": [LINKED, "rsync -aH src docs twin copy/"],
  "rsync --delete": [TEXTS, "rsync -a --delete src/ docs/"],
  "rsync --link-dest": [TEXTS, "rsync -a --link-dest=../src src/ snapshot/"],
  make: [MAKEFILE, "make -s"],
  "make clean": [MAKEFILE, "make -s clean"],
  "sqlite3 update": [DATABASE, "sqlite3 data.db 'update t set n = n + 1; select * from t'"],
  "sqlite3 in WAL mode": [DATABASE, "sqlite3 data.db 'pragma journal_mode = wal; delete from t; vacuum'"],
  "Python copytree and rmtree": python(`shutil.copytree("src", "copy", symlinks=True); shutil.rmtree("docs")`),
  "Python replaces an empty folder": python(`os.replace("src", "empty")`),
  "Python writes through a memory map": python(
    `import mmap\nwith open("twin", "r+b") as f: mmap.mmap(f.fileno(), 0)[:3] = b"ONE"`,
    LINKED,
  ),
  "Python makes names that are not UTF-8": python(`os.mkdir(b"a\\xf1o"); open(b"a\\xf1o/\\xff\\n", "w").write("x")`),
  "mv of a folder with a hard link out of it": [LINKED, "mv docs papers; echo x > papers/x"],
  "a swap of two folders": [TEXTS, "mv src t; mv docs src; mv t docs"],
  "a swap of two files": [TEXTS, "mv src/a.txt t; mv docs/c.md src/a.txt; mv t docs/c.md"],
  "a file that becomes a folder, and the reverse": [
    TEXTS,
    "rm -r docs link; echo x > docs; mkdir link; echo y > link/y",
  ],
  "a folder that becomes a link out of the root": [TEXTS, "rm -r src; ln -s .. src"],
  "chmod -R": [TEXTS, "chmod -R go-rx ."],
  "ln and ln -sf": [TEXTS, "ln src/a.txt hard; ln -sfn docs link"],
  "mv, and then touch of a link and a folder": [
    TEXTS,
    "mv link other; mv src code; touch -h -d 1995-05-05 other code/lib",
  ],
  "touch with a date": [TEXTS, "touch -d 1995-05-05 src/a.txt docs"],
  "an edit that keeps the size and the time": [
    TEXTS,
    "cp -p docs/c.md /tmp/$$.md; echo DOC > docs/c.md; touch -r /tmp/$$.md docs/c.md; rm /tmp/$$.md",
  ],
  "find -delete": [TEXTS, "find . -name '*.txt' -delete; find . -type d -empty -delete"],
  "gzip and split": [TEXTS, "gzip -n docs/c.md; split -l 1 src/a.txt part-"],
  mkfifo: [TEXTS, "mkfifo pipe"],
  "rm -rf of everything": [LINKED, "rm -rf ./*"],
};
