import { done, listOf, OK } from "@/lib/core/protocol/lists";
import {
  phrasesBody,
  submitQuery,
  taskBody,
  taskDetail,
  taskItem,
  taskQuery,
  taskSettings,
  tasksQuery,
} from "@/lib/core/protocol/tasks-api";
import { listTasks } from "@/lib/portal/tasks/list-tasks";
import { followTask } from "@/lib/portal/tasks/read-task";
import { submitTask } from "@/lib/portal/tasks/submit-task";
import { readTaskSettings, setPhrases } from "@/lib/portal/tasks/task-settings";
import { personRoute } from "../person-route";
import type { Route } from "../route";
import { submitterRoute } from "../submitter-route";

export const taskRoutes: Route[] = [
  submitterRoute(
    "submit_tasks",
    {
      method: "POST",
      path: "/api/v1/tasks",
      summary: "Screen a task, and have a model simulate a plan unless it is blocked",
      query: submitQuery,
      body: taskBody,
      reply: taskDetail,
    },
    async ({ portal, planner, taskLimit, submitter, query, body, signal }) => {
      taskLimit.take(submitter, body.task);
      // Planning always ends by itself, so the wait needs no limit of its own.
      return followTask(
        portal,
        submitter,
        await submitTask(portal, planner, submitter, body),
        "planned",
        { seconds: query.wait ?? Infinity, signal },
      );
    },
  ),
  submitterRoute(
    "read_own_tasks",
    {
      method: "GET",
      path: "/api/v1/tasks",
      summary: "List tasks, newest first",
      query: tasksQuery,
      reply: listOf(taskItem),
    },
    ({ portal, submitter, query }) => listTasks(portal, submitter, query),
  ),
  submitterRoute(
    "read_own_tasks",
    {
      method: "GET",
      path: "/api/v1/tasks/{id}",
      summary: "Read a task, or wait for its plan or its review",
      query: taskQuery,
      reply: taskDetail,
    },
    ({ portal, submitter, params, query, signal }) =>
      followTask(portal, submitter, params.id ?? "", query.until, { seconds: query.wait, signal }),
  ),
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
    ({ portal, commit, body }) =>
      commit((open, by) => setPhrases(portal.log, open, by, body)).then(() => OK),
  ),
];
