apiVersion: 1
providers:
  - name: wordtide
    type: file
    options:
      path: /etc/grafana/dashboards
