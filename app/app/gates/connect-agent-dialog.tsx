import { type ReactNode, useState } from "react";
import { agentConnectCommand, ALL_AGENTS } from "@/components/gates/commands";
import { Button } from "@/components/ui/button";
import { CopyBlock } from "@/components/ui/copy-block";
import { Dialog } from "@/components/ui/dialog";
import { CheckField, SelectField, TextField } from "@/components/ui/field";
import { Loaded } from "@/components/ui/states";
import { TimeLeft } from "@/components/ui/time";
import { type Agent, connectChoices } from "@/lib/core/agents/registry";
import { isRemoteHttp } from "@/lib/core/base/remote-http";
import type { AgentItem, GateDetail, NewRegistrationToken } from "@/lib/core/protocol/gates-api";
import { agentTitle } from "@/lib/core/wording/connect-words";
import { useRead } from "../../_data/hooks";
import { useMay, usePortal } from "../../_data/portal-context";
import { AdapterSettings } from "./adapter-settings";
import { PythonInstall } from "./python-install";
import { SdkInstall } from "./sdk-install";
import { Done, Step } from "./step";

const CHOICES = connectChoices();
const CONTAINER_NOTES = CHOICES.flatMap(({ containerNote }) => containerNote ?? []).join(" ");

const HTTP_HINT =
  "Without this, the line refuses to connect, since anyone on the path could forge an approval. " +
  "Allow it only on a network that you trust, as between a container and its host.";

export function ConnectAgentDialog({
  gate,
  token,
  onClose,
}: {
  gate: GateDetail;
  token: NewRegistrationToken;
  onClose(): void;
}): ReactNode {
  const { url } = usePortal();
  const mayManage = useMay("manage_gates");
  const client = useRead("/api/v1/client");
  const [choiceId, setChoiceId] = useState(ALL_AGENTS);
  const [address, setAddress] = useState("");
  const reachable =
    /^https?:\/\/\S+$/.test(address.trim()) && URL.canParse(address.trim())
      ? new URL(address.trim()).origin
      : null;
  const [allowsHttp, setAllowsHttp] = useState(false);
  const plain = [reachable ?? url, gate.core_url ?? []].flat().find(isRemoteHttp);
  const httpChoice = plain && (
    <CheckField
      label={`Allow plain HTTP to ${new URL(plain).host}`}
      hint={HTTP_HINT}
      checked={allowsHttp}
      onChange={(event) => setAllowsHttp(event.target.checked)}
    />
  );
  const connected = gate.agents.filter(({ registration_token }) => registration_token === token.id);
  const agent = connected.find(({ first_call_at }) => !first_call_at) ?? connected[0];
  const isForAll = choiceId === ALL_AGENTS;
  const choice = CHOICES.find(({ id }) => id === choiceId);
  const isPerWorkspace = choice?.isPerWorkspace;
  const settings = isPerWorkspace ? "that folder, where the server looks" : "your own settings";
  const lastSteps =
    choice || isForAll
      ? `stores a credential outside your repository, and adds the hook to ${settings}`
      : "and stores a credential outside your repository";
  const session = choice ? `a new ${choice.agent.title} session` : "a new session of each agent";
  const next =
    choice || isForAll
      ? `Start ${session}, and have it read a file.`
      : "Run a command through holdpoint exec, with the client that the line leaves in ~/.config/holdpoint.";
  return (
    <Dialog title="Connect an agent" onClose={onClose} isWide>
      <SelectField
        label="Agent"
        hint={choice?.agent.caveat}
        value={choiceId}
        onChange={(event) => setChoiceId(event.target.value)}
      >
        <option value={ALL_AGENTS}>Every agent found on the machine</option>
        {CHOICES.map(({ id, label }) => (
          <option key={id} value={id}>
            {label}
          </option>
        ))}
        <option value="">A script or another agent</option>
      </SelectField>
      <Step
        title={
          isPerWorkspace
            ? "1. Run this in the agent’s workspace folder"
            : "1. Run this where the agent runs"
        }
        state={agent ? <Done>Token used</Done> : <TimeLeft until={token.expires_at} />}
        note={`It needs Node 20.19 or later, and curl behind a proxy. It fetches the client, checks its SHA-256, ${lastSteps}.`}
      >
        <Loaded what="the client" read={client}>
          {({ sha256 }) => (
            <CopyBlock label="Connect command" isFine>
              {agentConnectCommand(
                reachable ?? url,
                sha256,
                choiceId || null,
                token.token,
                allowsHttp && !!plain,
              )}
            </CopyBlock>
          )}
        </Loaded>
        {!reachable && httpChoice}
      </Step>
      <Step
        title="2. Let it make a call"
        state={
          agent?.first_call_at ? (
            <Done>Connected</Done>
          ) : (
            agent &&
            !gate.core_url && (
              <span role="status" className="text-xs text-muted">
                {connected.length > 1
                  ? "Waiting for their first calls"
                  : "Waiting for its first call"}
              </span>
            )
          )
        }
        note={
          gate.core_url
            ? `${next} It asks the gate’s own engine, so this page cannot see that call.`
            : `${next} It counts as connected only once it has called by itself.`
        }
      >
        {connected.length > 1 && !gate.core_url && <EachAgent agents={connected} />}
      </Step>
      <div className="grid grid-cols-1 gap-1 border-t pt-3">
        <details>
          <summary className="py-1 font-medium">If the agent runs in a container</summary>
          <div className="mt-1 mb-2 grid grid-cols-1 gap-2 text-[13px]">
            <p className="text-muted">
              Its hook then runs there too, and one on your own machine governs nothing.{" "}
              {CONTAINER_NOTES}
            </p>
            <ol className="grid list-decimal gap-0.5 pl-5 text-muted">
              <li>Put Node in the image.</li>
              <li>
                Give an address below that the container can reach. Inside it, localhost is the
                container itself.
              </li>
              <li>
                Run the line above inside it, as the agent’s user
                {isPerWorkspace && ", in the workspace folder"}. That installs the hook and the
                credential.
              </li>
              <li>
                Keep <code>~/.config/holdpoint</code>
                {isPerWorkspace && " and the workspace"}
                {isForAll && " and each agent’s settings"}
                {choice && !isPerWorkspace && (
                  <>
                    {" and "}
                    <code>{userFolderOf(choice.agent)}</code>
                  </>
                )}{" "}
                on volumes, so that the next container has them too.
              </li>
            </ol>
            <TextField
              label="The portal’s address from the container"
              type="url"
              placeholder={`http://host.docker.internal:${new URL(url).port || 80}`}
              value={address}
              onChange={(event) => setAddress(event.target.value)}
              hint={
                reachable
                  ? "The line above now uses it."
                  : "The portal must listen on it: see HOLDPOINT_HOST."
              }
            />
            {reachable && httpChoice}
          </div>
        </details>
        {client.data && <SdkInstall packageUrl={client.data.package.url} />}
        {client.data && <PythonInstall file={client.data.python} />}
        {mayManage && <AdapterSettings url={url} engineUrl={gate.core_url} />}
      </div>
      <div className="flex justify-end">
        <Button onClick={onClose}>Done</Button>
      </div>
    </Dialog>
  );
}

function EachAgent({ agents }: { agents: AgentItem[] }): ReactNode {
  const rows = agents
    .map((agent) => ({ ...agent, title: agentTitle(agent.kind ?? "") }))
    .sort((one, other) => one.title.localeCompare(other.title, "en"));
  return (
    <ul className="divide-y rounded-md border text-[13px]">
      {rows.map(({ id, title, first_call_at }) => (
        <li key={id} className="flex items-center justify-between gap-2 px-3 py-1.5">
          {title}
          {first_call_at ? (
            <Done>Has called</Done>
          ) : (
            <span className="text-xs text-muted">No call yet</span>
          )}
        </li>
      ))}
    </ul>
  );
}

function userFolderOf({ settings }: Agent): string {
  const file = settings.userFile({ home: "~", variables: {} });
  return file.slice(0, file.lastIndexOf("/"));
}
