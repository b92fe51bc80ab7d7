import { done, OK } from "@/lib/core/protocol/lists";
import { phrasesBody, taskSettings } from "@/lib/core/protocol/tasks-api";
import { readTaskSettings, setPhrases } from "@/lib/portal/tasks/task-settings";
import { personRoute } from "../../person-route";

export const taskSettingsRoutes = [
  personRoute(
    "read_own",
    {
      method: "GET",
      path: "/api/v1/task-settings",
      summary: "The task gate's model, rules and phrases",
      reply: taskSettings,
    },
    ({ portal, person }) => readTaskSettings(portal, person),
  ),
  personRoute(
    "manage_policy",
    {
      method: "POST",
      path: "/api/v1/task-settings/phrases",
      summary: "Replace the phrases that block a task, or ask for its review",
      body: phrasesBody,
      reply: done,
    },
    ({ commit, body }) => commit((open, by) => setPhrases(open, by, body)).then(() => OK),
  ),
];
