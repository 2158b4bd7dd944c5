from recall.daemon import control
from recall.events import respond
from recall.hook import STARTS_DAEMON, is_daemon_allowed, print_reply, script_of


def answer_without_daemon(fields):
    print_reply(respond(fields["hook"], fields["payload"], fields["clone"], wiring=fields["wiring"]))
    if script_of(fields["hook"]) in STARTS_DAEMON and is_daemon_allowed():
        control.start()
