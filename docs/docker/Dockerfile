# From the project's folder: docker build -f docs/docker/Dockerfile -t wazuh-triage .
FROM python:3.12-slim
ENV ORT_DISABLE_TELEMETRY=1
WORKDIR /source
COPY setup.cfg pyproject.toml README.md ./
COPY triage triage
COPY slack_bot slack_bot
COPY model model
COPY rules rules
COPY foundation foundation
COPY wazuh_integration wazuh_integration
RUN pip install --no-cache-dir . \
    && useradd --system --uid 9464 --user-group wazuh-triage \
    && install -d -o wazuh-triage -m 700 /var/lib/wazuh-triage
WORKDIR /
USER wazuh-triage
EXPOSE 9464 9465
# The first start after an upgrade is unhealthy until the state has been converted.
HEALTHCHECK --start-period=30m CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:9464/health')"]
ENTRYPOINT ["wazuh-triage"]
CMD ["serve"]
