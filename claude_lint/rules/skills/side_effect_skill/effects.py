"""The side effects, and the words that show each.

Entries stand between commas, in lower case. `a|b` is either word, and `*` is the rest of a word.
"""

from typing import NamedTuple


class Effect(NamedTuple):
    label: str
    """It follows the skill's name: "`ship` pushes to a remote"."""
    names: str = ""
    """Words that, in a skill's name, announce this effect."""
    commands: str = ""
    """A program and its first arguments. Options may come between them, and `...` is any words."""
    english: str = ""
    """A verb and, within a few words, its object. `.` is no object, and `_` joins two words."""
    unspaced: str = ""
    """Chinese and Japanese: a verb and an object in one clause, in either order, or a verb that needs none."""
    is_minor: bool = False
    """It may well stay on the machine, so it gets a warning only where the skill exists for it."""


COMMIT = Effect(
    "makes a commit",
    names="commit commits checkpoint",
    commands="git|hg|jj|sl|cz commit, gt create",
    english="commit .|it|them|changes|change|work|fix|fixes|files|everything|locally, create|make|write commit|commits",
    unspaced="提交 代码|代碼|更改|变更|變更|修改|改动|git, 创建|建立|执行|執行|作成 commit|提交|コミット, コミット",
    is_minor=True,
)
CONFIGURED = Effect("has a side effect that your configuration names")
REMOTE_WRITE = Effect("writes to a remote service", names="post send notify publish upload sync")
REQUESTS = {
    "gh": r" api (?:graphql[^`]{0,80}?mutation|(?!graphql)...(?:(?:-x|--method) (?:post|put|patch|delete)|-f body))",
    # Search and model APIs take POST too, so the address must show a write.
    "curl": r"(?=...(?:-x ?(?:post|put|patch|delete)| -d | --data))..."
    r"(?:webhook|slack\.com|sendmessage|/(?:comments|issues|releases|deploy\w*|posts|tweets|incidents|emails|send)\b)",
    **dict.fromkeys(("rsync", "scp"), r" ... [\w@.$-]{2,99}:\S{0,200} *(?=[\n`])"),
    "requests": r"\.post\(...webhook",
    "smtplib": r"\.smtp",
    "mcp": r"__(?![\w-]*draft)(?=[\w-]{0,99}(?:issue|ticket|comment|pull_?request|slack|notion|mail|calendar|release))"
    r"[\w-]{1,99}__(?:[a-z]+_)?(?:create|add|update|save|delete|send|post|merge|reply)\w*",
}
"""Patterns for what follows each word in a remote write, which no fixed words show. `...` is any arguments."""

EFFECTS = (
    Effect(
        "pushes to a remote",
        names="push ship release publish deploy pr sync commit",
        commands="git|hg|sl push, git subtree|lfs push, jj git push, svn commit, gt submit",
        english="push|force-push .|it|them|branch|commit|commits|tag|tags|changes|fix|fixes|origin|remote|github",
        unspaced="推送 远程|远端|遠端|分支|仓库|代码|标签|origin|github, プッシュ",
    ),
    Effect(
        "opens or changes a pull request",
        names="pr prs mr pull ship submit release",
        commands="gh pr create|edit|close|ready, glab mr create|update|close, az repos pr create, tea pr|pulls create",
        english="open|create|submit|raise pr|mr|pull_request|merge_request, create|submit prs|pull_requests",
        unspaced="创建|建立|发起|提交|新建|作成|作る|出す pr|mr|拉取请求|合并请求|プルリク|pull_request",
    ),
    Effect(
        "merges a pull request",
        names="merge land ship",
        commands="gh pr merge, glab mr merge",
        english="merge|squash-merge|land pr|prs|mr|pull_request",
        unspaced="合并|合併|マージ pr|mr|プルリク",
    ),
    Effect(
        "posts a comment or review",
        names="review comment comments reply respond feedback",
        commands="gh pr|issue comment|review, glab mr|issue note|comment|approve",
        english="""post|leave comment|comments|reply|replies, post|submit review|findings, comment on_the_pr,
            post pr|issue|github, add comment_on|comment_to, reply thread*|comment*, resolve threads|the_thread""",
        unspaced="发表|回复|回覆|发布 评论|評論|留言, 投稿|返信 コメント|レビュー|pr|issue",
    ),
    Effect(
        "changes the issue tracker",
        names="issue issues ticket tickets triage bug",
        commands="""gh|glab|jira|linear issue create|edit|update|close|reopen|delete|move, gh label create|delete,
            gh project item-add|item-create|item-edit, acli jira workitem create|edit|transition|comment""",
        english="""create|file|close ticket|tickets|github_issue|github_issues|linear_issue|linear_issues|jira_issue,
            file an_issue|the_issue, close issue|issues, update|move|transition jira|linear_ticket""",
        unspaced="创建|建立|新建|关闭|作成|クローズ issue|工单|イシュー|チケット, 起票",
    ),
    Effect(
        "publishes something",
        names="publish release ship upload push deploy",
        commands="""npm|pnpm|yarn|bun|cargo|poetry|uv|hatch|flit|lerna|changeset|vsce|jsr|deno|pub|gradlew publish,
            twine|hf|huggingface-cli upload, gem|nuget|docker|podman|helm push, docker ... --push, mvn|mvnw deploy,
            gh|glab release create|upload|edit|delete, gh repo|gist create, goreleaser release, release-it,
            eas submit|update, fastlane release*|beta*|deliver, npm|pnpm|yarn|bun run release|publish,
            make|just|task|rake release|publish""",
        english="""publish release|package|packages|crate|version|gem|post|article|npm|pypi, cut release,
            create github_release, upload pypi|npm|registry|testflight|s3|bucket, push image|images|registry""",
        unspaced="""发布|發布|發佈|上传|上傳 npm|pypi|仓库|新版本|商店|公众号|博客|小红书|服务器|oss|s3, 推送 镜像|映像,
            公開|アップロード npm|パッケージ|記事|サイト|ストア|s3""",
    ),
    Effect(
        "runs a deployment",
        names="deploy redeploy ship release rollback rollout promote apply provision publish restart",
        commands="""kubectl|oc apply|patch|scale|drain, kubectl|oc rollout restart|undo, helm install|upgrade|rollback,
            argocd app sync, terraform|tofu|terragrunt apply, pulumi|railway|azd up, ansible-playbook,
            vercel|netlify|fly|flyctl|firebase|wrangler|serverless|sls|sam|cdk|sst|eb|kamal|modal|cap|convex deploy,
            vercel --prod|promote|rollback, wrangler|supabase|gcloud|az|databricks|aws * deploy, aws s3 sync,
            mkdocs gh-deploy, gh workflow run, npm|pnpm|yarn|bun run deploy|deploy:*, pnpm|yarn deploy|deploy:*,
            make|just|task deploy|deploy-*|deploy:*""",
        english="""deploy|redeploy|ship|promote|roll production|prod|staging, restart|enable|disable production,
            run|apply migration*_*_prod*|migration*_*_the_prod*""",
        unspaced="部署|上线|上線|回滚 生产|正式|线上|線上|服务器|集群, デプロイ, 反映|適用 本番|ステージング",
    ),
    Effect(
        "deletes data",
        names="delete purge erase wipe drop destroy teardown cleanup clean prune reset",
        commands="""terraform|tofu|terragrunt|pulumi|cdk destroy, kubectl|oc delete, helm uninstall, aws s3 rm|rb,
            aws * delete-*|terminate-*, gcloud|az|doctl ... delete|rm, gsutil|bq rm, gh repo delete,
            redis-cli ... flushall|flushdb, psql|mysql ... delete|truncate|drop""",
        english="delete|purge|erase|wipe|destroy|drop production|bucket|remote|from_prod*, permanently delete|remove",
        unspaced="删除|刪除|清空|销毁|削除 生产|线上|正式|订单|訂單|存储桶|本番|バケット",
    ),
    Effect(
        "sends a message",
        names="send post notify announce tweet email",
        commands="sendmail, msmtp, git send-email, aws ses|sns send-*|publish, gog gmail send",
        english="""send|post slack|discord|telegram|twitter|linkedin|channel|#*|gmail, tweet it|link,
            send email|emails|sms|newsletter|invoice|invoices""",
        unspaced="""发送|發送|发到|寄送|推送|群发 邮件|郵件|短信|群|钉钉|飞书|微信|slack,
            投稿|送信|通知 メール|slack|チャンネル|discord|teams|chatwork|お客様, ツイート""",
    ),
    COMMIT,
    # Without an object that says where to, these verbs may mean something else.
    Effect("runs a deployment", "deploy redeploy", "deploy.sh", "deploy|redeploy the|to|it", is_minor=True),
    Effect("publishes something", "publish release", english="publish the|to|it, create release", is_minor=True),
    Effect(
        "changes the issue tracker",
        "issue issues triage",
        english="apply|add|update|create labels|issue",
        is_minor=True,
    ),
    Effect(
        "migrates a database",
        names="migrate",
        commands="""prisma migrate deploy|reset, prisma|supabase db push, alembic upgrade, rails|rake db:migrate,
            manage.py|artisan|flyway migrate, dotnet ef database update, wrangler d1 migrations apply""",
        english="apply migration|migrations",
        unspaced="执行|应用 数据库迁移, 適用|実行 マイグレーション",
        is_minor=True,
    ),
    Effect(
        "deletes branches or data",
        names="delete drop purge wipe cleanup clean prune reset",
        commands="git branch -d|--delete, git worktree remove, docker volume rm|prune, dropdb, delete from, drop table",
        english="delete|prune branches|worktrees, drop|wipe|truncate database|tables",
        unspaced="删除|刪除|清理|削除 分支|数据库|ブランチ|データベース",
        is_minor=True,
    ),
)
