# p3 for CPUs. compose.yaml runs it as a Prefect server and a worker. See docs/engineers.md.
FROM python:3.11-slim

COPY . /opt/p3
RUN PIP_NO_CACHE_DIR=1 EXTRAS=s3 /opt/p3/bootstrap p3 --help
ENV PATH=/opt/p3/.venv/bin:$PATH DO_NOT_TRACK=1

# The user's home holds all that is to be kept: the warehouse, p3.toml, the downloaded models and Prefect's database.
RUN useradd --create-home --home-dir /data p3
USER p3
WORKDIR /data
CMD ["p3", "serve"]
