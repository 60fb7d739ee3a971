# `docker compose up` runs the built-in sample through Kafka, and leaves the
# models, run files and reports in ./out. docs/kafka.md lists the variables that
# point it at your own data. `docker compose --profile desk up` runs only the desk.
name: citestream

# The empty profile is the one in force when none is asked for.
x-profiles: &unless-desk ["", kafka]

x-stage: &stage
  build: .
  profiles: *unless-desk
  user: ${RUN_AS:-1000:1000}
  environment: &stage-environment
    CITESTREAM_BROKERS: kafka:19092
    CITESTREAM_TOPIC_PREFIX: ${TOPIC_PREFIX:-citestream}
    CITESTREAM_PARTITIONS: ${PARTITIONS:-8}
    CITESTREAM_RETENTION: ${RETENTION:-0}
    CITESTREAM_METRICS_LISTEN: 0.0.0.0:9464
  volumes:
    # Under SELinux, z labels a folder so that containers may share it. Elsewhere it does nothing.
    - ${DATA:-./internal/app/sample}:/data:ro,z
    - ${OUT:-./out}:/out:z

x-worker: &worker
  <<: *stage
  restart: unless-stopped
  stop_grace_period: 30s
  healthcheck:
    test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9464/healthz"]
    interval: 5s
    start_period: 5m

x-done: &done
  condition: service_completed_successfully

x-healthy: &healthy
  condition: service_healthy

services:
  kafka:
    image: apache/kafka:4.4.0
    profiles: *unless-desk
    restart: unless-stopped
    ports:
      - 127.0.0.1:${KAFKA_PORT:-9092}:9092
    volumes:
      - kafka:/var/lib/kafka/data
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LISTENERS: SERVICES://:19092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: SERVICES://kafka:19092,HOST://127.0.0.1:${KAFKA_PORT:-9092}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: SERVICES:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: SERVICES
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
    healthcheck:
      # Kafka's own tools would start a JVM for each check. The port opens once the broker has started.
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/19092"]
      interval: 5s
      start_period: 2m

  # Docker gives a folder that it has to make to root, and the review page's folder
  # is private to whoever RUN_AS was before. No other service runs as root.
  prepare:
    <<: *stage
    user: "0:0"
    command: [sh, -c, 'chmod a+rwx /out && if [ -d /out/review ]; then chown -Rh "$$0" /out/review; fi', "${RUN_AS:-1000:1000}"]

  ingest:
    <<: *stage
    command: ingest docs "/data/${DOCS:-documents.jsonl}" ${DOCS_FLAGS:-} --batch ${BATCH:-auto}
    depends_on: {kafka: *healthy}

  extract:
    <<: *worker
    command: scorer extract --entities "/data/${ENTITIES:-entities.jsonl}"
    depends_on: {kafka: *healthy}

  train-central:
    <<: *stage
    command: >-
      trainer fit --entities "/data/${ENTITIES:-entities.jsonl}" --judgments "/data/${JUDGMENTS:-judgments.csv}"
      --train-until "${TRAIN_UNTIL:-2024-04-01}" ${TRAIN_FLAGS:-} --scenario central --out /out/central.model
    depends_on: {prepare: *done, ingest: *done}

  train-relevant:
    <<: *stage
    command: >-
      trainer fit --entities "/data/${ENTITIES:-entities.jsonl}" --judgments "/data/${JUDGMENTS:-judgments.csv}"
      --train-until "${TRAIN_UNTIL:-2024-04-01}" ${TRAIN_FLAGS:-} --scenario central+relevant --out /out/central+relevant.model
    depends_on: {prepare: *done, ingest: *done}

  rank:
    <<: *worker
    command: >-
      scorer rank --entities "/data/${ENTITIES:-entities.jsonl}" --since "${TRAIN_UNTIL:-2024-04-01}"
      --model /out/central.model --model /out/central+relevant.model ${RANK_FLAGS---explain}
    depends_on: {train-central: *done, train-relevant: *done}

  collect-central:
    <<: *stage
    command: scorer collect --scenario central --out /out/central.run.gz
    depends_on: [extract, rank]

  collect-relevant:
    <<: *stage
    command: scorer collect --scenario central+relevant --out /out/central+relevant.run.gz
    depends_on: [extract, rank]

  evaluate-central:
    <<: *stage
    command: >-
      scorer eval --judgments "/data/${JUDGMENTS:-judgments.csv}" --docs "/data/${DOCS:-documents.jsonl}" ${DOCS_FLAGS:-}
      --since "${TRAIN_UNTIL:-2024-04-01}" ${EVAL_FLAGS:-} --report /out/report.html /out/central.run.gz
    depends_on: {collect-central: *done}

  evaluate-relevant:
    <<: *stage
    command: >-
      scorer eval --judgments "/data/${JUDGMENTS:-judgments.csv}" --docs "/data/${DOCS:-documents.jsonl}" ${DOCS_FLAGS:-}
      --since "${TRAIN_UNTIL:-2024-04-01}" ${EVAL_FLAGS:-} --include-useful --report /out/report-central+relevant.html
      /out/central+relevant.run.gz
    depends_on: {collect-relevant: *done}

  # `docker compose logs review` shows the page's address, with its access token.
  review:
    <<: *stage
    restart: unless-stopped
    command: >-
      pipeline review --entities "/data/${ENTITIES:-entities.jsonl}" --data /out/review
      --listen 0.0.0.0:${REVIEW_PORT:-8080}
    environment:
      <<: *stage-environment
      CITESTREAM_TOKEN: ${REVIEW_TOKEN:-}
    ports:
      - 127.0.0.1:${REVIEW_PORT:-8080}:${REVIEW_PORT:-8080}
    depends_on: {prepare: *done, extract: *healthy}

  # `up --wait` takes a service that has exited for a failure, unless another waits for its end.
  # So this one starts when the reports are written, and stays.
  finished:
    build: .
    profiles: *unless-desk
    network_mode: none
    command: [sh, -c, "trap exit TERM; echo 'The results are ready.'; sleep 2147483647 & wait"]
    depends_on: {evaluate-central: *done, evaluate-relevant: *done}

  # `docker compose logs desk` shows the page's address. Entities and feeds are added on the page.
  desk:
    build: .
    profiles: [desk]
    restart: unless-stopped
    command: >-
      pipeline watch --data /var/lib/citestream/desk
      --listen 0.0.0.0:${DESK_PORT:-8080} ${DESK_FLAGS:-}
    environment:
      XDG_CACHE_HOME: /var/lib/citestream/cache
      CITESTREAM_TOKEN: ${DESK_TOKEN:-}
      # The time zone of the daily alerts, such as Europe/Berlin.
      TZ: ${TZ:-UTC}
    ports:
      - 127.0.0.1:${DESK_PORT:-8080}:${DESK_PORT:-8080}
    volumes:
      - desk:/var/lib/citestream

volumes:
  kafka:
  desk:
