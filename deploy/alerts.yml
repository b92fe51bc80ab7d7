# Prometheus alerts for Holdpoint, scraped under the job name "holdpoint". docs/operating.md explains each metric.
groups:
  - name: holdpoint
    rules:
      - alert: HoldpointDown
        expr: up{job="holdpoint"} == 0
        for: 1m
      - alert: HoldpointCannotRecord
        expr: holdpoint_log_writable == 0
        for: 1m
      - alert: HoldpointLogCheckFailed
        expr: max(holdpoint_log_check_failed) > 0
      - alert: HoldpointLogUnchecked
        expr: time() - max(holdpoint_log_check_passed_timestamp_seconds) > 86400
        for: 1h
      - alert: HoldpointWritesStuck
        expr: holdpoint_waiting_writes > 0 and rate(holdpoint_commit_duration_seconds_count[2m]) == 0
        for: 1m
      - alert: HoldpointFailsRequests
        expr: sum by (instance) (rate(holdpoint_requests_total{status=~"5.."}[5m])) / sum by (instance) (rate(holdpoint_requests_total[5m])) > 0.01
        for: 5m
      - alert: HoldpointDecidesSlowly
        expr: histogram_quantile(0.99, sum by (le) (rate(holdpoint_request_duration_seconds_bucket{route="/v1/decide"}[5m]))) > 1
        for: 5m
      - alert: HoldpointOverloaded
        expr: rate(holdpoint_overload_refusals_total[5m]) > 0
        for: 10m
      - alert: HoldpointHoldUnanswered
        expr: max(holdpoint_oldest_pending_hold_age_seconds) > 900
      - alert: HoldpointNotificationsStuck
        expr: max(holdpoint_oldest_waiting_notification_age_seconds) > 600 or max(holdpoint_notifications_failed_last_hour) > 0
      - alert: HoldpointStreamBehind
        expr: max by (channel) (holdpoint_stream_lag_seconds) > 600
        for: 10m
      - alert: HoldpointChannelDisabled
        expr: max(holdpoint_disabled_channels) > 0
