global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  # Any one server reports for every process, so scrape only one.
  - job_name: wordtide
    static_configs:
      - targets: ["service:8750"]

  # The only series that have a word as a label. Leave this job out to have none.
  - job_name: wordtide-emerging
    metrics_path: /metrics/emerging
    sample_limit: 40
    static_configs:
      - targets: ["service:8750"]
