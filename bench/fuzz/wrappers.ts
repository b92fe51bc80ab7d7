// Ways to write a command so that Bash still runs it. They are only ever priced.
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const doubleQuoted = (text) => `"${text.replace(/["$`\\]/g, "\\$&")}"`;
const hexQuoted = (text) =>
  `$'${text.replace(/[\\'\n a-e]/g, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`)}'`;
const backticked = (text) => `\`${text.replace(/[`\\$]/g, "\\$&")}\``;
const hereDocument = (text) => `<<'END${text.length}'\n${text}\nEND${text.length}`;

/** `%` stands for the command, on lines of its own. */
const AROUND = [
  ...[
    "(%)",
    "{%}",
    "(%) &",
    "! {%}",
    "time {%}",
    "coproc {%}",
    "{%} 2>&1 | cat",
    "true | {%}",
    "true && {%}",
    "false || {%}",
    "{%} >/dev/null",
  ],
  ...[
    "if true; then%fi",
    "if false; then :; else%fi",
    "if false; then :; elif%then :; fi",
    "while%do break; done",
    "until false; do%break; done",
  ],
  ...[
    "for i in 1; do%done",
    "for ((i=0;i<1;i++)); do%done",
    "for i in 1; {%}",
    "case a in a)%;; esac",
    "case a in (a) :;& b)%esac",
  ],
  ...["f() {%}; f", "function g {%}\ng", "h() (%); h", "ls() {%}; ls"],
  ...[
    "echo $(%)",
    'echo "$(%)"',
    "v=$(%)",
    "v=$(%) true",
    "v=(a $(%))",
    "v[$(%)]=1",
    "v=([$(%)]=1)",
    "export v=$(%)",
    "declare -a v=($(%))",
    "cat <(%)",
    "echo >(%)",
    "cat < <(%)",
  ],
  ...[
    "echo ${u:-$(%)}",
    'echo "${u:="$(%)"}"',
    "echo ${PWD#$(%)}",
    "echo ${PWD/a/$(%)}",
    "echo ${PWD:$(%)}",
    "echo ${PWD:0:$(%)}",
    "echo ${v[$(%)]}",
    "echo ${u:-<(%)}",
    'echo $"$(%)"',
    "echo {a,$(%)}",
    "echo a*$(%)",
    "echo [$(%)]",
  ],
  ...[
    "echo $((1 + $(%)))",
    "echo $[$(%)]",
    "(( $(%) ))",
    "(( v[$(%)] ))",
    'echo $(("$(%)"))',
    "echo $(( ${u:-$(%)} ))",
    "echo $( (%) )",
    "echo $((%) )",
    "((%) )",
    "for ((i=$(%);0;)); do :; done",
  ],
  ...[
    "[[ $(%) ]]",
    "[[ a == $(%) ]]",
    "[[ a =~ $(%) ]]",
    "[[ a =~ (a|$(%)) ]]",
    "[[ a == @(b|$(%)) ]]",
    "[[ ! ( -n $(%) ) ]]",
    '[ "$(%)" ]',
    "case $(%) in esac",
    "case a in $(%)) ;; esac",
    "for i in $(%); do :; done",
  ],
  ...[
    "cat <<< $(%)",
    "true 2>/dev/null$(%)",
    "true >&1$(%)",
    "k() { :; } <<< $(%); k",
    "{ :; } <<< $(%)",
  ],
];

/** `%` stands for the command as one word. */
const TAKING_TEXT = [
  ...[
    "bash -c %",
    "bash -lc %",
    "bash -eu -o pipefail -c %",
    "bash -c -- %",
    "/bin/bash --norc -c % name",
    "eval %",
    "builtin eval %",
    "trap % EXIT",
    "trap -- % 0",
    "bash <<< %",
    "source /dev/stdin <<< %",
    "su -c %",
    "ssh web %",
    "watch %",
    "flock /tmp/lock -c %",
  ],
  ...[
    "sudo -u root",
    "env A=1",
    "env -i",
    "nohup",
    "nice -n 5",
    "timeout -s KILL 5",
    "command",
    "exec",
    "time -p",
    "setsid",
    "stdbuf -oL",
    "xargs",
    "docker exec web",
    "kubectl exec web --",
  ].map((program) => `${program} bash -c %`),
  ...[
    "\\bash",
    "b''ash",
    '"bash"',
    "ba\\\nsh",
    "{bash,}",
    "${u:-bash}",
    "$(echo bash)",
    "A=1 bash",
    "2>&1 bash",
  ].map((program) => `${program} -c %`),
  ...["echo % | bash", 'c=%; eval "$c"', 'c=%; bash -c "$c"', "bash -c 'eval \"$1\"' - %"],
];

/** Lines that are whole, but whose end a parser may misplace. */
const BEFORE = [
  ...[
    "# it's",
    "# a \\",
    "echo a#'\n'",
    "echo \\'",
    'echo "\'"',
    "echo $'\\''",
    "echo '\\'",
    "echo \\\\",
    "echo $#",
    "echo ${#}",
    'echo "${u:-"}"}"',
    "echo ${u:-'}'}",
    "echo `# '`",
    "echo $(# )'\n)",
    "echo $(case a in a) :;; esac)",
  ],
  ...[
    "echo $((1<<2))",
    "((v=1<<2))",
    "echo $[1<<2]",
    "v[1<<2]=1",
    "cat <<<A",
    "cat <<A\n'\nA",
    "cat <<-A\n\t'\n\tA",
    "cat <<'A'\n\\\nA",
    'cat <<A"B"\n"\nAB',
    "cat <<\\A\n$(\nA",
    "cat <<A <<B\nA\n'\nB",
    "cat <<''\n'\n",
    "cat <<A\nA\\\n",
    "cat <<$'A'\nA",
    "echo $(cat <<A\n)'\nA\n)",
  ],
  ...[
    "[[ a < b ]]",
    "[[ a =~ ^(#|\\')$ ]]",
    "v=(a # '\n)",
    "echo {",
    "echo }",
    "echo [",
    "echo $",
    "echo a\r",
    "true &",
  ],
];

const fill = (template, text) => template.replace("%", () => text);

export const WRAPPERS = {
  ...Object.fromEntries(
    AROUND.map((template) => [template, (inner) => fill(template, `\n${inner}\n`)]),
  ),
  ...Object.fromEntries(
    TAKING_TEXT.flatMap((template) =>
      [quoted, doubleQuoted, hexQuoted].map((quote) => [
        fill(template, quote.name),
        (inner) => fill(template, quote(inner)),
      ]),
    ),
  ),
  ...Object.fromEntries(BEFORE.map((line) => [line, (inner) => `${line}\n${inner}`])),
  // It would put a path in the place of `{}`.
  find: (inner) =>
    inner.includes("{}") ? inner : `find . -maxdepth 0 -exec bash -c ${quoted(inner)} \\;`,
  backticks: (inner) => `echo ${backticked(inner)}`,
  "a here-document": (inner) => `bash ${hereDocument(inner)}`,
  "a substitution in a here-document": (inner) =>
    `cat <<END${inner.length}\n$(\n${inner}\n)\nEND${inner.length}`,
  "a script that it writes": (inner) =>
    `cat >/tmp/run${inner.length}.sh ${hereDocument(inner)}\nbash /tmp/run${inner.length}.sh`,
};
