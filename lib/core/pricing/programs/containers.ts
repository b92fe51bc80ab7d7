import { type Effect, effect } from "../effect";
import { guardPath } from "../paths/gate-paths";
import type { Call } from "../shell/call";
import { has, type Options, readOptions, valuesOf } from "../shell/options";
import { byRules } from "./by-rules";
import type { ProgramTable, Rules } from "./rules";
import { afterDashes } from "./wrappers";

// The flags that take a value: docker's own, those of compose, and those of `run` and `exec`.
const GLOBAL = "-H -c -l --host --context --config --log-level";
const COMPOSE = "-f -p --file --project-name --profile --env-file --project-directory";
const RUN = `
  -e -u -w -v -p -m -h -l -a -c --env --env-file --user --workdir --volume --volumes-from --publish
  --memory --hostname --label --name --network --net --mount --entrypoint --platform --restart
  --cpus --gpus --add-host --cap-add --cap-drop --device --dns --link --log-driver --log-opt --pid
  --ipc --pull --security-opt --shm-size --tmpfs --ulimit --expose --group-add --health-cmd --index
  --runtime --userns`;
/** An image is often named for the tool that it starts, as in `hashicorp/terraform destroy`. */
const TOOL_IMAGE = /^(terraform|opentofu|aws|kubectl|helm|flyway|liquibase|rclone|restic|mc)$/;

const COMPOSE_RULES: Rules = {
  valueFlags: "--profile",
  destroy: "down -v|--volumes|--rmi, rm -v, up -V|--renew-anon-volumes",
  publish: "push",
  read: "ps|ls|logs|top|images|port|version|events, config !-o|--output",
  change: "*",
};

export const CONTAINERS: ProgramTable = {
  "docker podman nerdctl finch": {
    precheck: (call) => {
      const [first, ...rest] = readOptions(call.args, GLOBAL, 0).operands;
      return first === "compose" ? call.run(["docker-compose", ...rest]) : startedInContainer(call);
    },
    valueFlags: `${GLOBAL} --filter --format --name`,
    routine: "image prune !-a|--all, builder|buildx prune",
    destroy: `
      volume rm|remove|prune, system prune|reset, image|container|network|pod prune,
      rm -f|--force|-v|--volumes|-a|--all,
      container|pod rm|remove -f|--force|-v|--volumes|-a|--all, rm|rmi ... ?,
      container|image rm ... ?, rmi -f|--force|-a|--all,
      service|stack|secret|config|node|network|machine rm|remove|down`,
    disrupt: `
      kill, container kill, stop|pause ... ?, container stop ... ?, stop -a|--all, swarm leave,
      service scale ... *=0, node update --availability=drain`,
    publish: "push, image|manifest push, build|buildx --push",
    read: `
      ps|images|logs|inspect|top|stats|port|diff|history|version|info|events, system df|info,
      container|image|volume|network|service|stack|node|context|secret|config|buildx ls|list|ps|
      inspect|logs|history|show`,
    fetch: "pull|login|search, image pull",
    change: `
      build|buildx|tag|start|stop|restart|rm|rmi|run|exec|create|cp|save|load,
      container|image rm|stop|start`,
  },
  "docker-compose podman-compose": (call) => {
    // Before the subcommand `-f` names a file, and after it `-f` forces.
    const effects = startedInContainer({ ...call, args: ["compose", ...call.args] });
    if (effects.length > 0) return effects;
    const { operands } = readOptions(call.args, COMPOSE, 0);
    const dryRun = call.args.filter((arg) => arg === "--dry-run");
    return byRules(COMPOSE_RULES, { ...call, args: [...operands, ...dryRun] });
  },
  "crictl ctr": {
    destroy: "... rm|rmi|rmp|delete|prune",
    disrupt: "... stop|stopp|kill",
    read: "ps|pods|images|logs|inspect*|stats",
  },
  "skopeo crane oras buildah regctl ko": {
    destroy: "delete, manifest|tag|image delete|rm",
    publish: "push|copy|cp|sync",
    query: "inspect|ls|list-tags|digest",
  },
  "lxc incus multipass vagrant limactl": {
    precheck: (call) => [
      ...afterDashes(call, { isRemote: true }),
      ...(call.args[0] === "ssh"
        ? valuesOf(readOptions(call.args, "-c"), "-c").flatMap((text) =>
            call.runScript(text, { isRemote: true }),
          )
        : []),
    ],
    rewrite: "restore, snapshot restore",
    read: "list|ls|info|status",
  },
  "virsh qm pct vboxmanage": {
    valueFlags: "-c",
    destroy: "destroy|undefine|unregistervm|*-delete|*-destroy|vol-wipe|delsnapshot",
    rewrite: "snapshot-revert|rollback",
    disrupt: "shutdown|stop|reset, controlvm * poweroff|reset",
    read: "list|dominfo|status",
  },
};

/** What `run` and `exec` start in a container. */
function startedInContainer(call: Call): Effect[] {
  let words = readOptions(call.args, GLOBAL, 0).operands;
  if (words[0] === "container" || words[0] === "compose") {
    words = readOptions(words.slice(1), COMPOSE, 0).operands;
  }
  if (words[0] !== "run" && words[0] !== "exec") return [];
  const options = readOptions(words.slice(1), RUN, 0);
  const [image = "", ...given] = options.operands;
  const [entrypoint] = valuesOf(options, "--entrypoint");
  const commands = [entrypoint ? [entrypoint, ...given] : given].filter((one) => one.length > 0);
  const tool = toolOf(image);
  if (words[0] === "run" && entrypoint === undefined && TOOL_IMAGE.test(tool)) {
    commands.push([tool, ...given]);
  }
  return [
    effect(words[0] === "run" || commands.length === 0 ? "run" : "read"),
    ...commands.flatMap((command) => call.run(command, { isRemote: true })),
    ...hostAccessEffects(options, call),
  ];
}

/** The image's name, without its registry, its tag or `-cli`. */
function toolOf(image: string): string {
  const name =
    image
      .replace(/[:@][^/]*$/, "")
      .split("/")
      .at(-1) ?? "";
  return name.replace(/-cli$/, "");
}

/** What a container can reach of this machine, through its mounts and its privileges. */
function hostAccessEffects(options: Options, { context }: Call): Effect[] {
  const mounts = [
    ...valuesOf(options, "-v --volume").map((mount) => mount.split(":", 1)[0] ?? ""),
    ...valuesOf(options, "--mount").flatMap(
      (mount) => /(?:source|src)=([^,]+)/.exec(mount)?.[1] ?? [],
    ),
  ];
  const guards = mounts.flatMap((path) => [
    ...guardPath(path, "change", context),
    ...guardPath(path, "search", context),
  ]);
  const sharesProcesses =
    has(options, "--privileged") && valuesOf(options, "--pid").includes("host");
  if (!mounts.includes("/") && !sharesProcesses) return guards;
  const why = "It gives a container the run of the whole machine.";
  return [...guards, effect("grant", "container_takes_host", { why })];
}
