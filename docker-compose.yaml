# Airflow with the Celery executor, as on MWAA, beside the sandbox and its three generated tenants.
# `docker compose up` serves the UI at http://127.0.0.1:8080 without a login, and runs the first night.
name: memory-lifecycle

x-airflow: &airflow
  image: memory-lifecycle-airflow
  pull_policy: never
  build:
    context: .
    dockerfile_inline: |
      FROM apache/airflow:3.3.1-python3.12
      COPY requirements.txt constraints.txt /
      RUN pip install --no-cache-dir --constraint /constraints.txt --requirement /requirements.txt
      RUN mkdir /opt/airflow/demo
  volumes:
    - ./dags:/opt/airflow/dags:ro
    - ./plugins:/opt/airflow/plugins:ro
    - ./include:/opt/airflow/include:ro
    - logs:/opt/airflow/logs
    - demo:/opt/airflow/demo
  environment:
    PYTHONPATH: /opt/airflow/include
    MEMORY_LIFECYCLE_CONFIG: /opt/airflow/demo/config.yaml
    AIRFLOW__CORE__EXECUTOR: CeleryExecutor
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
    AIRFLOW__CORE__LOAD_EXAMPLES: "false"
    AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "false"
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS: "true"
    AIRFLOW__API_AUTH__JWT_SECRET: only-for-this-local-demo-which-holds-generated-data-and-no-real-secret
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg2://airflow:airflow@postgres/airflow
    AIRFLOW__CELERY__RESULT_BACKEND: db+postgresql+psycopg2://airflow:airflow@postgres/airflow
    AIRFLOW__CELERY__BROKER_URL: redis://redis:6379/0
    AIRFLOW__CELERY__WORKER_CONCURRENCY: "4"
    AIRFLOW_CONN_AWS_DEFAULT: aws://
    AWS_ACCESS_KEY_ID: sandbox
    AWS_SECRET_ACCESS_KEY: sandbox
    AWS_DEFAULT_REGION: us-east-1
    AWS_EC2_METADATA_DISABLED: "true"
    AWS_ENDPOINT_URL: http://sandbox:4600

x-once-the-api-is-up: &once-the-api-is-up
  <<: *airflow
  depends_on:
    api-server: {condition: service_healthy}
    sandbox: {condition: service_healthy}
    redis: {condition: service_started}

services:
  postgres:
    image: postgres:16
    environment: {POSTGRES_USER: airflow, POSTGRES_PASSWORD: airflow}
    healthcheck: {test: pg_isready -h 127.0.0.1 -U airflow, interval: 3s, retries: 40}

  redis:
    image: redis:7

  sandbox:
    <<: *airflow
    entrypoint: python -m memory_lifecycle.cli sandbox --folder /opt/airflow/demo --host 0.0.0.0 --port 4600
    healthcheck: {test: test -f /opt/airflow/demo/env.sh, interval: 5s, retries: 40}

  migrate:
    <<: *airflow
    command: db migrate
    depends_on:
      postgres: {condition: service_healthy}

  api-server:
    <<: *airflow
    command: api-server
    ports: ["127.0.0.1:8080:8080"]
    healthcheck: {test: "curl --fail http://127.0.0.1:8080/api/v2/version", interval: 5s, retries: 40}
    depends_on:
      migrate: {condition: service_completed_successfully}

  dag-processor:
    <<: *once-the-api-is-up
    command: dag-processor

  scheduler:
    <<: *once-the-api-is-up
    command: scheduler

  worker:
    <<: *once-the-api-is-up
    command: celery worker

  first-night:
    <<: *once-the-api-is-up
    command: bash -c "airflow dags reserialize && airflow dags trigger memory_lifecycle"

volumes:
  logs:
  demo:
