FROM python:3.11-slim AS build
# dedupe's affinegap has no wheel.
RUN apt-get update && apt-get install -y --no-install-recommends gcc g++ libc6-dev
WORKDIR /source
COPY . .
RUN python -m venv /opt/samewise \
    && /opt/samewise/bin/pip install --no-cache-dir --constraint requirements.lock '.[mssql,mysql,s3]'

FROM python:3.11-slim
# sparse-dot-topn has no wheel for ARM, and so no copy of OpenMP of its own there.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --create-home samewise && install -d -o samewise -m 0700 /data
COPY --from=build /opt/samewise /opt/samewise
ENV PATH=/opt/samewise/bin:$PATH SAMEWISE_HOME=/data
USER 10001
WORKDIR /home/samewise
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["samewise"]
CMD ["serve", "--host", "0.0.0.0"]
