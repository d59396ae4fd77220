// An answer that the site refuses, as when a colleague was first, is not to be made all over again.

const SENT = "pressmark.sent";

// Notes `answerOf(submitEvent)` when the form is sent. Gives what was last sent for this
// subject, if it has just been refused.
export function refusedAnswer(form, subject, answerOf) {
  const sent = JSON.parse(sessionStorage.getItem(SENT));
  sessionStorage.removeItem(SENT);
  form.addEventListener("submit", (event) => {
    sessionStorage.setItem(SENT, JSON.stringify({ subject, answer: answerOf(event) }));
  });
  return sent?.subject === subject && document.querySelector(".notice.error") ? sent.answer : null;
}
