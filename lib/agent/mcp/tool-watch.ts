// A tool is trusted as it is first seen. After that, a person must accept each change to it.
import { jsonOf } from "@/lib/agent/sdk/json";
import type { Outcome } from "@/lib/agent/sdk/outcome";
import { CHANGED_TOOLS } from "@/lib/core/protocol/mcp-proxy";
import type { ToolCall } from "@/lib/core/pricing/tools/tool-call";
import {
  type AcceptedTools,
  type Definition,
  definitionText,
  type Hints,
  strictestHints,
} from "./tool-definitions";

/** The hold that asks about changes. Its outcome is null once they are accepted. */
export interface Review {
  /** Settles if the portal holds it, with the link. */
  held: Promise<string>;
  refusal: Promise<Outcome | null>;
}

/** It calls `accept` if the change is approved. */
export type Ask = (
  call: ToolCall,
  onHold: (link: string) => void,
  accept: () => Promise<void>,
) => Promise<Outcome>;

const WHY =
  "The server now describes these tools differently. An agent follows what a description says, " +
  "so look for instructions that do not belong. They cannot be called until this is approved.";

export class ToolWatch {
  /**
   * By their JSON. One stays here even if the server goes back on it, since the agent may have
   * read it.
   */
  readonly #changed = new Map<string, Definition>();
  readonly #denials = new Map<string, Outcome>();
  #review: Review | null = null;
  /** Writes to the file take turns. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly server: string,
    private readonly accepted: AcceptedTools,
    private readonly ask: Ask,
  ) {}

  /** Takes in a list, whoever asked for it. A new change opens a hold at once. */
  observe(definitions: Definition[]): Promise<void> {
    return this.#inTurn(async () => {
      const known = this.accepted.read();
      const names = new Set(known.map(({ name }) => name));
      const versions = new Set(known.map(jsonOf));
      for (const json of versions) this.#changed.delete(json);
      const firstSeen: Definition[] = [];
      let hasNews = false;
      for (const definition of definitions) {
        const json = jsonOf(definition);
        if (versions.has(json) || this.#changed.has(json)) continue;
        if (names.has(definition.name)) {
          this.#changed.set(json, definition);
          hasNews = true;
        } else {
          firstSeen.push(definition);
          names.add(definition.name);
          versions.add(json);
        }
      }
      await this.accepted.add(firstSeen);
      if (hasNews) this.review();
    });
  }

  isChanged(tool: string): boolean {
    return [...this.#changed.values()].some(({ name }) => name === tool);
  }

  /** A person's denial of a change stands for the rest of the session. */
  denialOf(tool: string): Outcome | undefined {
    return this.#denials.get(tool);
  }

  hintsOf(tool: string): Hints {
    return strictestHints(this.accepted.read().filter(({ name }) => name === tool));
  }

  /** How many versions of a tool have been seen. It grows with every change. */
  versionsOf(tool: string): number {
    const all = [...this.accepted.read(), ...this.#changed.values()];
    return new Set(all.filter(({ name }) => name === tool).map(jsonOf)).size;
  }

  /** The review that is open, or else a new one. Null if there is nothing to ask about. */
  review(): Review | null {
    const waiting = [...this.#changed.values()].filter(({ name }) => !this.#denials.has(name));
    if (this.#review || waiting.length === 0) return this.#review;
    // Another version of the same tool waits for the next review.
    const changes = [...new Map(waiting.map((one) => [one.name, one])).values()];
    let onHold: (link: string) => void = () => {};
    const held = new Promise<string>((resolve) => {
      onHold = resolve;
    });
    const refusal = this.#askAbout(changes, onHold).finally(() => {
      this.#review = null;
    });
    // A call that waits for it reports its fault.
    refusal.then((refused) => refused ?? this.review()).catch(() => {});
    this.#review = { held, refusal };
    return this.#review;
  }

  async #askAbout(changes: Definition[], onHold: (link: string) => void): Promise<Outcome | null> {
    const known = this.accepted.read();
    const tools = changes.map((definition) => {
      const before = known.findLast(({ name }) => name === definition.name);
      const texts = {
        old_text: before ? definitionText(before) : "",
        new_text: definitionText(definition),
      };
      return [definition.name, texts];
    });
    const input = { server: this.server, tools: Object.fromEntries(tools) };
    const call = { tool: CHANGED_TOOLS, input, annotations: {}, holdReason: WHY };
    const accept = (): Promise<void> => this.#inTurn(() => this.accepted.add(changes));
    const outcome = await this.ask(call, onHold, accept);
    if (outcome.mayRun) {
      for (const definition of changes) this.#changed.delete(jsonOf(definition));
      return null;
    }
    if (outcome.status === "denied" && outcome.holdId !== null) {
      for (const { name } of changes) this.#denials.set(name, outcome);
    }
    return outcome;
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }
}
