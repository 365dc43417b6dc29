# p3's deployments. Run `p3 deploy`, or `p3 serve`, in the folder that has your p3.toml. See docs/engineers.md.
name: p3
pull: []  # the flows come from the installed package

definitions:
  pool: &pool
    name: p3
    job_variables:
      env: { PYTHONSAFEPATH: "1", DO_NOT_TRACK: "1", HF_HUB_DISABLE_TELEMETRY: "1" }
  here: &here
    folder: "{{ $PWD }}"

deployments:
  - name: nightly
    description: Scrape, group, score, generate within the time budget, evaluate, compact, report and publish.
    entrypoint: flows.scheduled.nightly
    parameters: *here
    work_pool: *pool
    schedules:
      - { cron: "0 2 * * *", timezone: UTC }

  - name: feeds
    description: Read the feeds that have changed, and fetch their new articles. It loads no model.
    entrypoint: flows.scheduled.feeds
    parameters: *here
    work_pool:
      <<: *pool
      work_queue_name: feeds  # `p3 serve` gives each queue a worker, so a long night does not hold the feeds up
    schedules:
      - { cron: "15,45 * * * *", timezone: UTC }

  - name: weekly
    description: Retrain the stance models, run the corpus-wide analyses and merge all batches.
    entrypoint: flows.scheduled.weekly
    parameters: *here
    work_pool: *pool
    schedules:
      - { cron: "0 6 * * 0", timezone: UTC }

  - name: train
    description: Train the stance models, the summariser, the flipper and P³SUM, and use each if it is better.
    entrypoint: flows.scheduled.train
    parameters: *here
    work_pool: *pool

  - name: generate
    description: Summarise, flip and evaluate. With a GPU pool, the other deployments hand these stages to this one.
    entrypoint: flows.scheduled.generate
    parameters: *here
    work_pool: *pool

  - name: new-dump
    description: Run the pipeline on a new dump, named by the parameter `path` or by the event p3.dump.arrived.
    entrypoint: flows.scheduled.new_dump
    parameters: *here
    work_pool: *pool
    triggers:
      - type: event
        enabled: true
        expect: [p3.dump.arrived]
        parameters:
          path: "{{ event.payload.path }}"

  - name: backfill
    description: Collect the days from `since` to `until`, and summarise and flip all their articles.
    entrypoint: flows.scheduled.backfill
    parameters: *here
    work_pool: *pool
