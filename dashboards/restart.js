// After a restart the token is new, and Streamlit would blame CORS. A reload asks for the token and keeps the link.
window.comorbaseWatch ??= setInterval(async () => {
  if (document.querySelector('[data-test-connection-state="CONNECTED"]')) return;
  const answer = await fetch("/_stcore/health").catch(() => null);
  if (answer?.status === 403) location.reload();
}, 500);
