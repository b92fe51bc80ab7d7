import { ACCOUNTS } from "./accounts";
import { AGENTS } from "./agents";
import { ARCHIVES } from "./archives";
import { BACKUPS } from "./backups";
import { CLOUDS } from "./clouds";
import { CONTAINERS } from "./containers";
import { COPYING } from "./copying";
import { DATA_STORES } from "./data-stores";
import { DISKS } from "./disks";
import { FILES } from "./files";
import { FIND } from "./find";
import { FORGES } from "./forges";
import { FRAMEWORKS } from "./frameworks";
import { GIT } from "./git";
import { HOLDPOINT } from "./holdpoint";
import { HOSTS } from "./hosts";
import { HTTP_CLIENTS } from "./http-clients";
import { INFRASTRUCTURE } from "./infrastructure";
import { INTERPRETERS } from "./interpreters";
import { KUBERNETES } from "./kubernetes";
import { PACKAGES } from "./packages";
import { PATCHES } from "./patches";
import { PERMISSIONS } from "./permissions";
import { QUEUES } from "./queues";
import { READERS } from "./readers";
import { REMOTE } from "./remote";
import type { ProgramTable } from "./rules";
import { SHELLS } from "./shells";
import { SQL_CLIENTS } from "./sql-clients";
import { SYSTEM } from "./system";
import { SYSTEM_PACKAGES } from "./system-packages";
import { TEXT_EDITORS } from "./text-editors";
import { WINDOWS } from "./windows";
import { WRAPPERS } from "./wrappers";

/** The tables are searched in order, so those of the commonest programs come first. */
export const PROGRAM_TABLES: ProgramTable[] = [
  READERS,
  GIT,
  FILES,
  COPYING,
  PACKAGES,
  TEXT_EDITORS,
  FIND,
  WRAPPERS,
  SHELLS,
  INTERPRETERS,
  HTTP_CLIENTS,
  REMOTE,
  PERMISSIONS,
  ARCHIVES,
  PATCHES,
  HOLDPOINT,
  FORGES,
  FRAMEWORKS,
  CONTAINERS,
  KUBERNETES,
  SQL_CLIENTS,
  DATA_STORES,
  SYSTEM,
  SYSTEM_PACKAGES,
  DISKS,
  ACCOUNTS,
  INFRASTRUCTURE,
  CLOUDS,
  HOSTS,
  BACKUPS,
  QUEUES,
  AGENTS,
  WINDOWS,
];
