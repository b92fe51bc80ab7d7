import type { Portal } from "@/lib/portal/log/log";
import { DemoMachine } from "./demo-machine";
import { emailOf, mintToken, type Team } from "./demo-team";
import { makeProject } from "./make-project";
import type { Developer } from "./stories";
import type { ThrowawayFolder } from "./throwaway-folder";

export async function connectDevelopers(
  portal: Portal,
  team: Team,
  url: string,
  folder: ThrowawayFolder,
): Promise<Record<Developer, DemoMachine>> {
  async function connect(name: Developer): Promise<DemoMachine> {
    const machine = new DemoMachine(folder, name);
    await makeProject(machine, emailOf(name));
    await machine.connect(url, await mintToken(portal, team, name));
    return machine;
  }

  const [ana, ben, chloe] = await Promise.all([connect("ana"), connect("ben"), connect("chloe")]);
  return { ana, ben, chloe };
}
