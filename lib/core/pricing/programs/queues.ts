// Message brokers and job queues. What is not listed is still judged by its words, as in `nats
// stream purge`.
import type { ProgramTable } from "./rules";

export const QUEUES: ProgramTable = {
  "kafka-topics kafka-consumer-groups kafka-configs kafka-acls kafka-storage": {
    valueFlags: "--add-config",
    destroy: "--delete|--delete-offsets, --add-config=*retention*, format",
    rewrite: "--reset-offsets --execute",
    grant: "--add|--remove",
    read: "--list|--describe",
  },
  "kafka-delete-records kafka-server-stop kafka-streams-application-reset": { destroy: "*" },
  "rabbitmqctl rabbitmqadmin": {
    valueFlags: "-p -n --vhost --node",
    destroy: "reset|force_reset|purge*|delete*|forget_cluster_node",
    disrupt: "stop|stop_app|shutdown|close_all_connections",
    grant: "add_user|change_password|set_permissions|set_user_tags|clear_permissions",
    read: "list*|status|cluster_status",
  },
  "celery rq": {
    valueFlags: "-A -b --app",
    destroy: "purge|empty, amqp queue.purge|queue.delete",
    disrupt: "control shutdown",
  },
  "nats rpk pulsar-admin": {
    rewrite: "group seek, topic trim*, * clear-backlog|reset-cursor",
    read: "* ls|list|info|describe",
  },
};
