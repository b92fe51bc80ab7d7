// A simulated history, written through the API. In each 1,000 entries: 10 holds, opened and ended,
// and 980 decisions, one in ten with a command.
import { evidenceRecord, holdRecord, withCommand } from "../../tests/support/callers";
import { randomId } from "./load";
import { addGate, requireOk } from "./work";

const COMMANDS = [
  "git commit -am 'Raise the limit'",
  "npm test -- cart",
  "rm -rf /srv/exports/2025",
  "kubectl delete pvc logs-0",
  "psql -c 'DELETE FROM carts'",
];
const PENDING = 50;

/** Words that only the oldest decision and hold have. */
export const NEEDLE = "zanzibar";

export class History {
  size = 0;

  constructor(admin, url) {
    Object.assign(this, { admin, url });
  }

  async growTo(size) {
    if (!this.gate) await this.#begin();
    const writer = async () => {
      while (this.size < size) {
        this.size += 1000;
        await this.#addThousand(this.size);
      }
    };
    await Promise.all([writer(), writer()]);
  }

  async #begin() {
    this.gate = await addGate(this.admin, this.url);
    const oldest = this.#hold(`rm -rf /srv/${NEEDLE}`);
    requireOk(
      await this.gate.holds(
        oldest,
        ...Array.from({ length: PENDING }, () => this.#hold(COMMANDS[2])),
      ),
    );
    requireOk(await this.gate.withdraw({ hold_id: oldest.hold_id }));
    requireOk(await this.gate.evidence(evidenceRecord(withCommand(`ls /srv/${NEEDLE}`))));
  }

  #hold(command) {
    return holdRecord({
      ...withCommand(command),
      hold_id: randomId(),
      decision_id: randomId(),
      agent_id: "agent:test",
      expires_ts: null,
    });
  }

  async #addThousand(at) {
    const records = Array.from({ length: 980 }, (_, number) => {
      const [verdict, rule] =
        number % 490 === 1
          ? ["deny", "irreversible_systemic_prod"]
          : ["allow", number % 3 ? "read_only_internal" : "default_allow"];
      const plain = {
        agent_id: `agent:simulated/worker-${number % 12}`,
        action: {
          verb: number % 3 ? "read" : "execute",
          target_environment: "production",
          target_system: "openhands",
        },
      };
      return evidenceRecord({
        decision_id: randomId(),
        verdict,
        rule: `reeflex.policy/${rule}`,
        ...(number % 10 ? plain : withCommand(`${COMMANDS[(number / 10) % 5]} # ${at + number}`)),
      });
    });
    requireOk(await this.gate.push("/api/v1/evidence", JSON.stringify(records)));
    const holds = Array.from({ length: 10 }, (_, number) =>
      this.#hold(`${COMMANDS[2 + (number % 3)]} # ${at + number}`),
    );
    requireOk(await this.gate.holds(...holds));
    requireOk(await this.gate.withdraw(...holds.slice(2).map(({ hold_id }) => ({ hold_id }))));
    for (const { hold_id } of holds.slice(0, 2)) {
      const [{ id, digest }] = (await this.admin.get(`/api/v1/inbox?status=pending&q=${hold_id}`))
        .body.items;
      requireOk(
        await this.admin.post(`/api/v1/inbox/${id}/decision`, {
          decision: "approve",
          reason: "Simulated",
          digest,
        }),
      );
    }
  }
}
