import { expect, test } from "vitest";
import { PLACE } from "@/tests/fixtures/commands/judging";
import { laterInputEffects } from "./later-input";
import { priceCommand } from "./price-command";

const isHeld = (command) => laterInputEffects(command, priceCommand(command, PLACE)).length > 0;
const commandsIn = (text) => text.trim().split(/\s*(?:\n| · )\s*/);

test("a program that would obey what is typed later is held", () => {
  const prompts = commandsIn(`
    bash · /bin/zsh -il · sh -s a · exec bash · cd src && env A=1 bash · bash -c bash · timeout 9 sh
    python3 · python3.12 -q · python -i app.py · python -m pdb app.py · python -m code · python -
    .venv/bin/python · uv run python · node · node -i · npx tsx · node inspect a.js · irb · php -a
    psql -h db shop · mysql -u root -p shop · sqlite3 app.db · redis-cli -h cache · mongosh
    ssh -p 22 web1 · ssh web1 bash · sudo -i · sudo -u app bash · su - app · script -q /dev/null
    docker run --rm -it ubuntu · docker exec -it web sh · kubectl exec -it web -- bash
    docker compose exec db psql · vim notes.txt · less notes.txt · tmux · tmux attach · gdb ./a.out
    bin/rails console · python manage.py shell · php artisan tinker · poetry shell
    cat | sh · cat - | sqlite3 app.db · bash < /dev/tty · bash /dev/stdin · source /dev/stdin
    read line; eval "$line"`);
  expect(prompts.filter((command) => !isHeld(command))).toEqual([]);
});

test("a command that only runs long, or whose input is given, is not", () => {
  const others = commandsIn(`
    npm run dev · tail -f log.txt · sleep 600 · cat · python3 -m http.server · python app.py -i
    python -m pytest -s · python -c 'print(1)' · python --version · node -v · node --test
    node server.js · bash build.sh · bash -lc ls · sh -n a.sh · bash < build.sh · bash <<< ls
    perl -pi -e s/a/b/ a.txt · ruby -v · php -S localhost:8000 · bun test · psql -Atc 'select 1'
    psql shop < a.sql · echo 'select 1' | psql · sqlite3 app.db .tables · redis-cli ping
    mysql -uroot -e 'select 1' · ssh web1 uptime · ssh -N -L 1:a:2 web1 · ssh -T git@github.com
    sudo -n true · docker run --rm alpine ls · docker compose up
    docker exec -it web ls · git log | less · tmux ls · tmux new -d -s a · nc -z localhost 80
    python manage.py test · bin/rails db:migrate · which bash python · command -v node`);
  expect(others.filter(isHeld)).toEqual([]);
});
