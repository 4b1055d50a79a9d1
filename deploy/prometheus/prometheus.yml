global:
  scrape_interval: 10s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: livegrain
    # Compose answers a service's name with the address of each of its containers.
    dns_sd_configs:
      - names: [ingest, lbp, inference]
        type: A
        port: 8000
        refresh_interval: 10s
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: role
