#include "broker/handlers.h"

#include "broker/backup.h"
#include "broker/board.h"
#include "broker/claims.h"
#include "broker/code.h"
#include "broker/events.h"
#include "broker/import.h"
#include "broker/keys.h"
#include "broker/leases.h"
#include "broker/ledger.h"
#include "broker/locks.h"
#include "broker/logs.h"
#include "broker/mail.h"
#include "broker/packs.h"
#include "broker/requests.h"
#include "broker/roster.h"
#include "broker/tasks.h"
#include "broker/team.h"
#include "broker/work.h"

Handler *const handlers[N_OPS] = {
    [OP_PING] = on_ping,
    [OP_TEAM_STATUS] = on_team_status,
    [OP_TEAM_WAIT] = on_team_wait,
    [OP_TEAM_CONFIGURE] = on_team_configure,
    [OP_TEAM_PAUSE] = on_team_pause,
    [OP_TEAM_RESUME] = on_team_resume,

    [OP_TASK_ADD] = on_task_add,
    [OP_TASK_IMPORT] = on_task_import,
    [OP_TASK_GET] = on_task_get,
    [OP_TASK_LIST] = on_task_list,
    [OP_TASK_UPDATE] = on_task_update,
    [OP_TASK_CANCEL] = on_task_cancel,
    [OP_TASK_RETRY] = on_task_retry,
    [OP_TASK_CLAIM] = on_task_claim,
    [OP_TASK_COMPLETE] = on_task_complete,
    [OP_TASK_FAIL] = on_task_fail,
    [OP_TASK_RELEASE] = on_task_release,
    [OP_TASK_SAVE] = on_task_save,
    [OP_WORK_WAIT] = on_work_wait,

    [OP_MEMBER_EXPECT] = on_member_expect,
    [OP_MEMBER_ABANDON] = on_member_abandon,
    [OP_MEMBER_JOIN] = on_member_join,
    [OP_MEMBER_LEAVE] = on_member_leave,
    [OP_MEMBER_SELF] = on_member_self,
    [OP_MEMBER_LIST] = on_member_list,
    [OP_MEMBER_WAIT] = on_member_wait,
    [OP_MEMBER_REPORT] = on_member_report,

    [OP_MAIL_SEND] = on_mail_send,
    [OP_MAIL_BROADCAST] = on_mail_broadcast,
    [OP_MAIL_READ] = on_mail_read,
    [OP_MAIL_ACK] = on_mail_ack,

    [OP_REQUEST_SHUTDOWN] = on_request_shutdown,
    [OP_REQUEST_PLAN] = on_request_plan,
    [OP_REQUEST_ANSWER] = on_request_answer,
    [OP_REQUEST_GET] = on_request_get,
    [OP_REQUEST_LIST] = on_request_list,

    [OP_LOCK_ACQUIRE] = on_lock_acquire,
    [OP_LOCK_RELEASE] = on_lock_release,
    [OP_LOCK_CHECK] = on_lock_check,

    [OP_CODE_HEAD] = on_code_head,
    [OP_CODE_COMMITS] = on_code_commits,
    [OP_CODE_TAKE_TURN] = on_code_take_turn,
    [OP_CODE_END_TURN] = on_code_end_turn,
    [OP_CODE_PUSH] = on_code_push,
    [OP_PACK_PUT] = on_pack_put,
    [OP_PACK_GET] = on_pack_get,

    [OP_LEDGER_ADMIT] = on_ledger_admit,
    [OP_LEDGER_RECORD] = on_ledger_record,
    [OP_LEDGER_HOLD] = on_ledger_hold,
    [OP_LEDGER_BUDGET] = on_ledger_budget,
    [OP_LEDGER_USAGE] = on_ledger_usage,

    [OP_EVENTS_READ] = on_events_read,
    [OP_LOG_APPEND] = on_log_append,
    [OP_LOG_READ] = on_log_read,

    [OP_KEY_CREATE] = on_key_create,
    [OP_KEY_LIST] = on_key_list,
    [OP_KEY_REVOKE] = on_key_revoke,
    [OP_BROKER_CONFIGURE] = on_broker_configure,
    [OP_BROKER_LISTEN] = on_broker_listen,
    [OP_BROKER_BACKUP] = on_broker_backup,
    [OP_BROKER_STOP] = on_broker_stop,
};
